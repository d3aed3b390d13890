"""An entity-component-system framework for isometric games."""
