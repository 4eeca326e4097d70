package secret

// AddValue adds text, and each string in it if it is JSON, as though a state marked it, but however short it is.
func (m *Marked) AddValue(text string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.values == nil {
		m.values = map[string]bool{}
	}
	if m.short == nil {
		m.short = map[string]bool{}
	}
	add := func(leaf string) {
		if len(leaf) >= distinctive {
			m.values[leaf] = true
		} else if !blank(leaf) {
			m.short[leaf] = true
			m.anyShort.Store(true)
		}
	}
	add(text)
	if value, ok := decode([]byte(text)); ok {
		eachLeaf(value, add)
	}
}
