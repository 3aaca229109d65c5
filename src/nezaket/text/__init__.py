"""Turkish text: casing, normalising with offsets, words, and windows for long texts."""
