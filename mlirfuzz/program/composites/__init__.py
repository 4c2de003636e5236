"""The composite ops. Every `CompositeOp` that a module of this package defines is registered."""
