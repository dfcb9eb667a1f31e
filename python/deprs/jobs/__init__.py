"""Jobs on files: finding their inputs, guarding their outputs, and keeping a folder's journal."""
