package digest

import "slices"

// Table holds many Fields in little memory. Its rows have no pointers, so the collector need not read them.
type Table struct {
	shapes []Shape
	rows   []row
	sums   []Sum
}

// row's sums end at end, and begin where those of the row before it end.
type row struct{ shape, end uint32 }

// NewTable copies the fields.
func NewTable(all []Fields) Table {
	t := Table{rows: make([]row, len(all))}
	numbers := map[Shape]uint32{}
	for i, fields := range all {
		if _, seen := numbers[fields.shape]; !seen {
			numbers[fields.shape] = uint32(len(t.shapes))
			t.shapes = append(t.shapes, fields.shape)
		}
		t.sums = append(t.sums, fields.sums...)
		t.rows[i] = row{numbers[fields.shape], uint32(len(t.sums))}
	}
	t.sums = slices.Clone(t.sums) // Appending has left room to spare.
	return t
}

// Row returns the Fields that were at position i.
func (t Table) Row(i int) Fields {
	var start uint32
	if i > 0 {
		start = t.rows[i-1].end
	}
	return Fields{t.shapes[t.rows[i].shape], t.sums[start:t.rows[i].end]}
}
