package ui

import (
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"
)

// Tell shows styled text until it is dismissed.
func (h *Host) Tell(title, text string) { h.Offer(title, text) }

// Confirm calls yes after a plain "y". Enter is no answer, so that it cannot be given by habit.
func (h *Host) Confirm(title, text string, yes func()) {
	h.Offer(title, text, Answer{Key("yes", "y"), yes}, Answer{Key("no", "n"), func() {}})
}

// Answer is one key of an Offer.
type Answer struct {
	key.Binding
	Run func()
}

// Offer shows styled text until one of the answers is given, or Esc.
func (h *Host) Offer(title, text string, answers ...Answer) {
	m := &message{host: h, title: title, answers: answers}
	m.pager.SetText(text)
	h.Open(m)
}

type message struct {
	host    *Host
	title   string
	pager   Pager
	answers []Answer
}

func (m *message) IsDialog()                     {}
func (m *message) Title() string                 { return m.title }
func (m *message) View(width, height int) string { return m.pager.View(width, height) }

func (m *message) Keys() (keys []key.Binding) {
	for _, answer := range m.answers {
		keys = append(keys, answer.Binding)
	}
	return append(keys, Back)
}

func (m *message) Update(msg tea.Msg) tea.Cmd {
	for _, answer := range m.answers {
		if Pressed(msg, answer.Binding) {
			m.host.Close(m)
			answer.Run()
			return nil
		}
	}
	if Pressed(msg, Back) || (len(m.answers) == 0 && Pressed(msg, choose)) {
		m.host.Close(m)
	}
	m.pager.Update(msg)
	return nil
}

var choose = Key("choose", "enter")

// Choose offers styled lines below styled text, and calls answer with the index of one, or with -1 for none.
func (h *Host) Choose(title, text string, choices []string, answer func(int)) {
	h.Open(newChoice(h, title, text, choices, answer))
}

type choice struct {
	host  *Host
	title string
	// text is paged if it is too long, since nobody should answer what they could not read.
	text    Pager
	paged   bool
	choices []string
	cursor  Cursor
	chosen  int
	answer  func(int)
}

func newChoice(h *Host, title, text string, choices []string, answer func(int)) *choice {
	c := &choice{host: h, title: title, text: Pager{Keys: "pgup pgdown"}, choices: choices, chosen: -1, answer: answer}
	c.text.SetText(text)
	return c
}

func (c *choice) IsDialog()           {}
func (c *choice) Title() string       { return c.title }
func (c *choice) Keys() []key.Binding { return []key.Binding{choose, Cancel} }
func (c *choice) Close()              { c.answer(c.chosen) }

func (c *choice) Update(msg tea.Msg) tea.Cmd {
	switch {
	case Pressed(msg, choose) && len(c.choices) > 0:
		c.chosen = c.cursor.Index
		c.host.Close(c)
	case Pressed(msg, Cancel):
		c.host.Close(c)
	case c.paged && Pressed(msg, pageUp, pageDown, halfUp, halfDown):
		c.text.Update(msg)
	default:
		c.cursor.Update(msg, len(c.choices))
	}
	return nil
}

// View repeats the current choice in full, where its row has to cut it.
func (c *choice) View(width, height int) string {
	var whole []string
	if len(c.choices) > 0 {
		whole = Wrap(c.choices[c.cursor.Index], width)
		if len(whole) < 2 {
			whole = nil
		} else {
			whole = BelowRule(whole, width, height/3)
		}
	}
	const leastChoices = 4
	room := max(height-len(whole)-min(len(c.choices), leastChoices), 2)
	var lines []string
	if text := c.text.View(width, room); text != "" {
		lines = strings.Split(text, "\n")
	}
	c.paged = len(c.text.lines) > room
	c.cursor.Top = len(lines)
	rows := c.cursor.Lines(len(c.choices), width, height-len(lines)-len(whole), func(i int) string { return " " + c.choices[i] })
	return strings.Join(append(append(lines, rows...), whole...), "\n")
}
