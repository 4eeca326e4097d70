package tfrun

// BelongsToOpenTofu reports whether a root module is OpenTofu's, from its files alone.
func BelongsToOpenTofu(dir string) bool { return belongsToTofu(dir) }
