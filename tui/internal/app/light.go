package app

import (
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
)

// darker replaces the palette's green, yellow and cyan, which have a contrast of about 2 on white
// in xterm and many others. These have at least 4.5, like its red, blue and magenta.
var darker = map[string]string{"32": "38;5;28", "33": "38;5;94", "36": "38;5;23"}

var styleCode = lazy.Regexp("\x1b\\[[0-9;]+m")

// onLight fits a finished frame to a light background, which reaches the text styled by the commands' code too.
func onLight(frame string) string {
	return styleCode().ReplaceAllStringFunc(frame, func(code string) string {
		parts := strings.Split(code[len("\x1b["):len(code)-1], ";")
		for i, part := range parts {
			if colour, ok := darker[part]; ok {
				parts[i] = colour
			}
		}
		return "\x1b[" + strings.Join(parts, ";") + "m"
	})
}
