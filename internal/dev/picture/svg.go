package main

import (
	"fmt"
	"html"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/emulator"
)

const (
	cellWidth, cellHeight, baseline, margin = 9, 19, 14, 14
	background, foreground                  = "#1c2028", "#d7dce4"
)

var palette = map[ansi.BasicColor]string{
	ansi.Red: "#f07178", ansi.Green: "#a3d183", ansi.Yellow: "#e9c46a", ansi.Blue: "#74aef5", ansi.Magenta: "#cf8ff0", ansi.Cyan: "#66cbd6",
}

func svg(terminal *emulator.Terminal) string {
	var out strings.Builder
	fmt.Fprintf(&out, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="Menlo, Consolas, 'DejaVu Sans Mono', monospace" font-size="15">`+"\n",
		columns*cellWidth+2*margin, rows*cellHeight+2*margin)
	fmt.Fprintf(&out, `<rect width="100%%" height="100%%" rx="8" fill="%s"/>`+"\n", background)
	for y := range rows {
		for x := 0; x < columns; {
			start := x
			style := terminal.Cell(x, y).Style
			text := ""
			for ; x < columns; x++ {
				cell := terminal.Cell(x, y)
				if !cell.Style.Equal(&style) {
					break
				}
				text += cell.Content
			}
			out.WriteString(span(start, y, text, style))
		}
	}
	return out.String() + "</svg>\n"
}

// span draws cells of one style, each word stretched to its cells, since the reader's font is unknown.
func span(column, row int, text string, style uv.Style) (shapes string) {
	x := margin + column*cellWidth
	y := margin + row*cellHeight
	colour := foreground
	if basic, ok := style.Fg.(ansi.BasicColor); ok && palette[basic] != "" {
		colour = palette[basic]
	}
	if style.Attrs&uv.AttrReverse != 0 {
		shapes = fmt.Sprintf(`<rect x="%d" y="%d" width="%d" height="%d" fill="%s"/>`+"\n", x, y, ansi.StringWidth(text)*cellWidth, cellHeight, colour)
		colour = background
	}
	attributes := fmt.Sprintf(`fill="%s"`, colour)
	if style.Attrs&uv.AttrBold != 0 {
		attributes += ` font-weight="bold"`
	}
	if style.Attrs&uv.AttrFaint != 0 {
		attributes += ` opacity="0.6"`
	}
	for word := range strings.SplitSeq(text, " ") {
		width := ansi.StringWidth(word) * cellWidth
		if word != "" {
			shapes += fmt.Sprintf(`<text x="%d" y="%d" textLength="%d" %s>%s</text>`+"\n", x, y+baseline, width, attributes, html.EscapeString(word))
		}
		x += width + cellWidth
	}
	return shapes
}
