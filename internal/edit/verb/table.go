package verb

// All returns each verb, with its flags unset. The TUI offers their keys in this order.
func All() []Verb {
	return []Verb{
		&Set{},
		&Unset{},
		&Move{},
		&Remove{},
		&Taint{},
		&Untaint{},
		&Promote{},
		&ReplaceProvider{},
	}
}
