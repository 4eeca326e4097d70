package jsonspan

import "slices"

// Graft returns what edited means in the bytes of stored, as far as the two agree.
// What is new is laid out in style s.
func (s Style) Graft(stored, edited Value) Value {
	switch {
	case stored.Kind() != edited.Kind():
		return s.Format(edited)
	case SameTokens(stored, edited), edited.Kind() < Array && Equal(stored, edited):
		return stored
	case edited.Kind() < Array:
		return edited
	}
	old := Split(stored)
	items := Split(edited)
	pieces := make([]Piece, len(items.Items))
	for i, origin := range origins(old, items) {
		value := items.ValueSpan(i).Of(edited)
		switch {
		case origin != New:
			pieces[i] = old.WithValue(origin, s.In().Graft(old.ValueSpan(origin).Of(stored), value))
		case edited.Kind() == Object:
			pieces[i] = Piece{Text: s.Member(items.Key(i), s.In().Format(value)), Origin: New}
		default:
			pieces[i] = Piece{Text: s.In().Format(value), Origin: New}
		}
	}
	return old.Rebuild(pieces, s).Join()
}

// origins pairs each edited item with the stored one of the same key, or else the same content.
// An element with no match takes the next stored one that has none either.
func origins(stored, edited List) []int {
	isObject := Value(stored.Doc).Kind() == Object
	identify := func(l List, i int) string {
		if isObject {
			return l.Key(i)
		}
		return string(Style{}.Format(l.Items[i].Of(l.Doc)))
	}
	free := map[string][]int{}
	taken := make([]bool, len(stored.Items))
	for i := range stored.Items {
		id := identify(stored, i)
		free[id] = append(free[id], i)
	}
	result := slices.Repeat([]int{New}, len(edited.Items))
	for i := range result {
		if id := identify(edited, i); len(free[id]) > 0 {
			result[i] = free[id][0]
			taken[free[id][0]] = true
			free[id] = free[id][1:]
		}
	}
	next := 0
	for i := range result {
		if result[i] == New && !isObject && next < len(taken) && !taken[next] {
			result[i] = next
			taken[next] = true
		}
		if result[i] != New {
			next = result[i] + 1
		}
	}
	return result
}
