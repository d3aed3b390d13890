"""Text, panels and widgets, drawn into the framebuffer."""
