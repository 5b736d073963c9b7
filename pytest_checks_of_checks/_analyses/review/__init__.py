"""An independent review, bound to the content that the reviewer saw."""
