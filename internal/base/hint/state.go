package hint

// NameTheState is the way past any doubt about which state a directory has.
func NameTheState(frontend Frontend) string {
	return Sprintf(frontend, "Or name the state with %s.", State)
}

// OrNameTheState adds that way to an error that offers another. It returns nil for nil.
func OrNameTheState(err error) error {
	if err == nil {
		return nil
	}
	return &hinted{err, NameTheState}
}
