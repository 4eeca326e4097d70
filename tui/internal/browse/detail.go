package browse

import (
	"cmp"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

const factWidth = 9

// detail is the pane beside the tree. Its cursor moves by lines, so that a value of any length can be read.
type detail struct {
	node  *node
	items []*item
	// stale means that the items must be made again, and wanted is the key of the one to put the cursor on then.
	stale  bool
	wanted string

	lines    []line
	width    int
	cursor   ui.Cursor
	folds    map[string]bool // the user's, by key, so that they hold from one object to the next
	revealed *item
}

// line is an item's first, or one that continues its text.
type line struct {
	item      *item
	text      string
	continues bool
}

func (d *detail) clear(n *node) {
	d.node = n
	d.items = nil
	d.lines = nil
	d.revealed = nil
	d.cursor = ui.Cursor{}
	d.stale = true
}

// fill keeps the cursor's item, and otherwise starts at the one with the key first.
func (d *detail) fill(items []*item, first string) {
	key := cmp.Or(d.wanted, d.key(), first)
	d.items = items
	d.wanted = ""
	d.revealed = nil
	d.layOut()
	if it := d.find(key); it != nil {
		d.moveTo(it)
	}
}

func (d *detail) current() *item {
	if d.cursor.Index >= len(d.lines) {
		return nil
	}
	return d.lines[d.cursor.Index].item
}

func (it *item) identity() string {
	if it.link != nil {
		return it.parent.key + it.link.name()
	}
	return it.key
}

func (d *detail) key() string {
	if it := d.current(); it != nil {
		return it.identity()
	}
	return ""
}

func (d *detail) find(key string) (found *item) {
	walkItems(d.items, func(it *item) bool {
		if found == nil && key != "" && it.identity() == key {
			found = it
		}
		return found == nil && key != ""
	})
	return found
}

func walkItems(items []*item, visit func(*item) bool) {
	for _, it := range items {
		if visit(it) {
			walkItems(it.children, visit)
		}
	}
}

// moveTo unfolds what hides an item.
func (d *detail) moveTo(it *item) {
	hidden := false
	for at := it.parent; at != nil; at = at.parent {
		if !d.isOpen(at) {
			delete(d.folds, at.key)
			at.folded = false
			hidden = true
		}
	}
	if hidden {
		d.layOut()
	}
	d.cursor.Index = max(slices.IndexFunc(d.lines, func(l line) bool { return l.item == it }), 0)
}

func (d *detail) isOpen(it *item) bool {
	if folded, chosen := d.folds[it.key]; chosen && it != d.revealed {
		return !folded
	}
	return !it.folded || it == d.revealed
}

func (d *detail) foldable(it *item) bool {
	return it.children != nil || (it.role == valueItem && it != d.revealed && !d.fits(it, it.text))
}

func (d *detail) fits(it *item, text string) bool {
	const mostBytesPerCell = 16
	room := d.width - it.indent() - len("v  = ") - ansi.StringWidth(it.label)
	return len(text) <= mostBytesPerCell*room && !strings.Contains(text, "\n") && ansi.StringWidth(text) <= room
}

func (d *detail) toggle(it *item) {
	d.folds[it.key] = d.isOpen(it)
	d.layOut()
	d.moveTo(it)
}

// foldAll unfolds every value if none is left to fold.
func (d *detail) foldAll() {
	fold := slices.ContainsFunc(d.lines, func(l line) bool { return l.item.role == valueItem && d.foldable(l.item) && d.isOpen(l.item) })
	walkItems(d.items, func(it *item) bool {
		if it.role == valueItem {
			delete(d.folds, it.key)
			it.folded = fold
		}
		return true
	})
	d.layOut()
}

// reveal takes nil to mask again.
func (d *detail) reveal(it *item) {
	if it != d.revealed {
		d.revealed = it
		d.layOut()
	}
}

// layOut keeps the cursor on its item, or on the nearest around it that shows.
func (d *detail) layOut() {
	current := d.current()
	d.width = cmp.Or(d.width, 40)
	d.lines = d.lines[:0]
	walkItems(d.items, func(it *item) bool {
		d.lines = d.appendLines(d.lines, it)
		return it.children != nil && d.isOpen(it)
	})
	for d.cursor.Index = 0; current != nil; current = current.parent {
		if i := slices.IndexFunc(d.lines, func(l line) bool { return l.item == current }); i >= 0 {
			d.cursor.Index = i
			return
		}
	}
}

func (d *detail) appendLines(lines []line, it *item) []line {
	text := it.text
	if it == d.revealed {
		text, _ = readable(it.stored)
	}
	switch {
	case it.role == factItem:
		for i, part := range strings.Split(ansi.Wrap(text, max(d.width-2-factWidth, 1), ""), "\n") {
			lines = append(lines, line{it, part, i > 0})
		}
	case it.role != valueItem || it.children != nil || d.fits(it, text):
		lines = append(lines, line{item: it, text: text})
	case !d.isOpen(it):
		start := strings.ToValidUTF8(text[:min(len(text), 8*d.width)], "")
		lines = append(lines, line{item: it, text: strings.Join(strings.Fields(start), " ") + "…"})
	default:
		lines = append(lines, line{item: it})
		for part := range strings.SplitSeq(ansi.Hardwrap(strings.TrimSuffix(text, "\n"), max(d.width-it.indent()-4, 2), true), "\n") {
			lines = append(lines, line{it, part, true})
		}
	}
	return lines
}

func (d *detail) draw(l line) string {
	it := l.item
	text := l.text
	switch {
	case it == d.revealed:
		text = ui.Red.Render(text)
	case it.style != nil:
		text = it.style.Render(text)
	}
	indent := strings.Repeat(" ", it.indent())
	lead := indent + arrow(d.foldable(it), d.isOpen(it))
	switch {
	case it.role == linkItem:
		return "  " + ui.Blue.Render(ui.CutMiddle(termtext.Line(it.link.name()), d.width-2))
	case it.role == factItem && l.continues:
		return "  " + ui.Fit("", factWidth) + text
	case it.role == factItem:
		return "  " + ui.Dim.Render(ui.Fit(it.label, factWidth)) + text
	case it.role == headingItem:
		return lead + ui.Bold.Render(it.label) + " " + text
	case l.continues:
		return indent + "    " + text
	case it.children != nil:
		return lead + it.label + " " + text
	}
	return lead + it.label + ui.Dim.Render(" = ") + text
}

func (d *detail) view(width, height int, focused bool) (lines []string) {
	if width != d.width {
		d.width = width
		d.layOut()
	}
	for i, end := d.cursor.Window(len(d.lines), height); i < end; i++ {
		lines = append(lines, ui.Row(d.draw(d.lines[i]), width, focused && i == d.cursor.Index))
	}
	return lines
}
