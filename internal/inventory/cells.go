package inventory

// Cells splits one line of a table as people save them, and trims each cell. A table's rule has none.
func Cells(line string, separator rune) ([]string, error) {
	if tableRule().MatchString(line) {
		return nil, nil
	}
	cells, err := split(line, separator)
	for i, cell := range cells {
		cells[i] = trim(cell)
	}
	return cells, err
}
