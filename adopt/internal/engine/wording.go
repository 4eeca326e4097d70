package engine

// fileOf is the file that holds the object's generated block, relative to the root module.
func (b *batch) fileOf(o *object) string { return b.draftFile(o, b.File) }

// retreat puts literals back in place of the expressions that may have caused a
// diagnostic or a difference, and reports whether there were any.
func (b *batch) retreat(*object) bool { return false }
