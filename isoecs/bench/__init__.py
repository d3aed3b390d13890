"""The generated scenes that speed is measured on."""
