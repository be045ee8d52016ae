"""How well any matrix, and the tf-idf baseline, predict the labels."""
