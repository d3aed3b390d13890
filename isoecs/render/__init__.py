"""The kernels that draw a frame, and the records that pass between them."""
