package preview

import "slices"

// Detached returns a copy for JSON, which shares no values with the states and so lets their memory go.
func (p *Preview) Detached() *Preview {
	detached := &Preview{Objects: slices.Clone(p.Objects), Outputs: slices.Clone(p.Outputs)}
	for i, o := range detached.Objects {
		o.aligned = nil
		o.Attributes = detachedValues(o.Attributes)
		o.Fields = detachedValues(o.Fields)
		detached.Objects[i] = o
	}
	for i, output := range detached.Outputs {
		detached.Outputs[i].Change = output.detached()
	}
	return detached
}

func detachedValues(values []Value) (detached []Value) {
	for _, value := range values {
		detached = append(detached, Value{value.Path, value.detached()})
	}
	return detached
}

func (c Change) detached() Change {
	return Change{Before: slices.Clone(c.Before), After: slices.Clone(c.After), Masked: c.Masked}
}
