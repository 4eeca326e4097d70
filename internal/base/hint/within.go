package hint

// Within lets the hints of err name the settings of own too, as those of a script's action, which its command lacks.
func Within(err error, own Offering) error {
	if err == nil {
		return nil
	}
	return &adapted{err, func(outer Frontend) Frontend { return extended{outer, own} }}
}

type extended struct {
	Frontend
	own Offering
}

func (e extended) Spell(choices ...Choice) string {
	if flags := e.own.Spell(choices...); flags != "" {
		return flags
	}
	return e.Frontend.Spell(choices...)
}
