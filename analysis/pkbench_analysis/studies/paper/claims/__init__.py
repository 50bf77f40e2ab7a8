"""The paper's claims, each as a measure with a threshold."""
