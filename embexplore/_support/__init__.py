"""Small tools that know nothing of word vectors."""
