"""A table of token vectors is found by its tensor's name, and its words in the tokenizer's files."""

import json
import pickle

import numpy as np
import pytest
from loading.samples import MATRIX, WORDS, assert_model, refusal, tensors, text

from embexplore.loading import load_model

OTHER = MATRIX[::-1].copy()
VOCABULARY = json.dumps({word: row for row, word in enumerate(WORDS)})


@pytest.mark.parametrize(
    ("table", "other"),
    [
        ("tokens_embed.weight", "positions_embed.weight"),
        ("transformer.tokens_embed.weight", "lm_head.weight"),
        ("backbone.embeddings.weight", "backbone.layers.0.mixer.in_proj.weight"),
        ("backbone.embedding.weight", "lm_head.weight"),
        ("rwkv.embeddings.weight", "head.weight"),
    ],
)
def test_gpt_1_mamba_and_rwkv(put, table, other):
    weights = tensors({other: OTHER, table: np.vstack([MATRIX, OTHER])})
    assert_model(load_model(put({"model.safetensors": weights, "vocab.json": VOCABULARY})))


@pytest.mark.parametrize("tokenizer", ["whitespace", "phrase"])
def test_sentence_transformers_word_embeddings(put, tokenizer):
    def folder(words):
        return {
            "0_WordEmbeddings/model.safetensors": tensors({"emb_layer.weight": MATRIX}),
            f"0_WordEmbeddings/{tokenizer}tokenizer_config.json": json.dumps({"vocab": words}),
            "2_Dense/model.safetensors": tensors({"linear.weight": OTHER}),
        }

    assert_model(load_model(put(folder(WORDS))))
    # It saves a repeated word once, after which words and rows no longer line up.
    assert "4 words" in refusal(put(folder(WORDS[:4]), "repeated"))


def test_an_old_pytorch_checkpoint_is_not_taken_for_gensims_pickle(put):
    checkpoint = pickle.dumps(0x1950A86A20F9469CFC6C, 2) + pickle.dumps(1001, 2)
    assert "PyTorch" in refusal(put({"pytorch_model.bin": checkpoint, "config.json": "{}"}))
    assert_model(load_model(put({"pytorch_model.bin": checkpoint, "v.txt": text()}, "both")))
