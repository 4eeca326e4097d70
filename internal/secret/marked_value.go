package secret

// AddValue adds text, and each string in it if it is JSON, as though a state marked it.
func (m *Marked) AddValue(text string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.values == nil {
		m.values = map[string]bool{}
	}
	m.values[text] = true
	if value, ok := decode([]byte(text)); ok {
		eachLeaf(value, func(leaf string) { m.values[leaf] = true })
	}
}
