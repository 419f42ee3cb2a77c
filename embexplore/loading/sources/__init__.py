"""Where bytes come from: files, folders, archives, pipes, downloads and the Hugging Face hub."""
