package locate

// Flags name a remote state from any directory, for a command that the user is to paste. They hold no credentials.
func (t Target) Flags() []string {
	switch {
	case t.URL != "":
		return []string{"--state", t.URL}
	case t.RootDir != "":
		return []string{"-C", t.RootDir, "--workspace", t.Workspace}
	}
	return []string{"--state", t.Store.Location()}
}
