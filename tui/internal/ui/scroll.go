package ui

import (
	"cmp"
	"fmt"
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"
)

var (
	up       = key.NewBinding(key.WithKeys("up", "k", "ctrl+p"))
	down     = key.NewBinding(key.WithKeys("down", "j", "ctrl+n"))
	halfUp   = key.NewBinding(key.WithKeys("ctrl+u"))
	halfDown = key.NewBinding(key.WithKeys("ctrl+d"))
	pageUp   = key.NewBinding(key.WithKeys("pgup", "ctrl+b"))
	pageDown = key.NewBinding(key.WithKeys("pgdown", "ctrl+f"))
	first    = key.NewBinding(key.WithKeys("home", "g"))
	last     = key.NewBinding(key.WithKeys("end", "G"))
)

// WhileTyping are the keys that move through a list below a line of text.
var WhileTyping = Key("move", "up", "down", "ctrl+p", "ctrl+n", "pgup", "pgdown")

// distance is how far a key or the wheel moves among count rows, or 0.
func distance(msg tea.Msg, count, height int) int {
	const wheel = 3
	if turn, ok := msg.(tea.MouseWheelMsg); ok {
		return map[tea.MouseButton]int{tea.MouseWheelUp: -wheel, tea.MouseWheelDown: wheel}[turn.Button]
	}
	for _, move := range []struct {
		back, forth key.Binding
		rows        int
	}{{up, down, 1}, {halfUp, halfDown, height / 2}, {pageUp, pageDown, height - 1}, {first, last, count}} {
		if Pressed(msg, move.back) {
			return -max(move.rows, 1)
		} else if Pressed(msg, move.forth) {
			return max(move.rows, 1)
		}
	}
	return 0
}

// Cursor moves through a list of which only the visible rows are drawn.
type Cursor struct {
	Index int
	// Top is the screen line of the first visible row, for the mouse.
	Top int

	offset, height int
}

// Update follows the arrow keys, vim's, the wheel and a click, and reports whether msg was one of them.
func (c *Cursor) Update(msg tea.Msg, count int) bool {
	if click, ok := msg.(tea.MouseClickMsg); ok {
		row := click.Y - c.Top
		hit := click.Button == tea.MouseLeft && row >= 0 && row < c.height && c.offset+row < count
		if hit {
			c.Index = c.offset + row
		}
		return hit
	}
	rows := distance(msg, count, c.height)
	c.Index = max(min(c.Index+rows, count-1), 0)
	return rows != 0
}

// Window scrolls to keep the cursor in sight, and returns the range of rows to draw.
func (c *Cursor) Window(count, height int) (from, to int) {
	c.height = max(height, 1)
	c.Index = max(min(c.Index, count-1), 0)
	margin := min(2, (c.height-1)/2)
	c.offset = max(min(max(c.offset, c.Index+margin-c.height+1), c.Index-margin, count-c.height), 0)
	return c.offset, min(c.offset+c.height, count)
}

// Lines draws the visible rows, with the cursor's as a bar.
func (c *Cursor) Lines(count, width, height int, row func(i int) string) (lines []string) {
	for i, end := c.Window(count, height); i < end; i++ {
		lines = append(lines, Row(row(i), width, i == c.Index))
	}
	return lines
}

// Pager scrolls through styled text, which it wraps once for each width.
type Pager struct {
	// Keys, unless it is "", names those that scroll in place of the arrows.
	Keys string

	text                  string
	lines                 []string
	offset, width, height int
}

// SetText keeps the position.
func (p *Pager) SetText(text string) {
	if text != p.text {
		p.text = text
		p.width = 0
	}
}

// ScrollTo puts the line that starts at a byte offset of the text on top, as far as the text allows.
func (p *Pager) ScrollTo(offset, width int) { p.offset = len(Wrap(p.text[:offset], width)) }

// Update reports whether msg scrolled.
func (p *Pager) Update(msg tea.Msg) bool {
	rows := distance(msg, len(p.lines), p.height)
	p.offset += rows
	return rows != 0
}

// View returns at most height lines. The last gives the position, if the text does not fit.
func (p *Pager) View(width, height int) string {
	if width != p.width {
		p.width, p.lines = width, Wrap(p.text, width)
	}
	p.height = max(height-1, 1)
	if len(p.lines) <= height {
		p.offset = 0
		return strings.Join(p.lines, "\n")
	}
	p.offset = max(min(p.offset, len(p.lines)-p.height), 0)
	position := fmt.Sprintf("%s lines %d-%d of %d", cmp.Or(p.Keys, "↑↓"), p.offset+1, p.offset+p.height, len(p.lines))
	return strings.Join(p.lines[p.offset:p.offset+p.height], "\n") + "\n" + Dim.Render(position)
}
