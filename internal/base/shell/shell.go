// Package shell writes commands that can be pasted, and reads the commands of a script.
package shell

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
)

// Active reports what a terminal acts on: controls, bidirectional overrides and line separators.
func Active(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r == 0x7f
	}
	return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

var plainWord = lazy.Regexp(`^[\w@%+:,./-][\w@%+=:,./-]*$`)

// Quote makes text one word for a POSIX shell. Text with control characters
// takes the $'…' form, which bash, zsh and ksh read.
func Quote(text string) string {
	if plainWord().MatchString(text) {
		return text
	}
	if utf8.ValidString(text) && !strings.ContainsFunc(text, Active) {
		return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
	}
	var out strings.Builder
	for _, b := range []byte(text) {
		if b < ' ' || b > '~' || b == '\'' || b == '\\' || b == '!' {
			fmt.Fprintf(&out, `\%03o`, b)
		} else {
			out.WriteByte(b)
		}
	}
	return "$'" + out.String() + "'"
}

// Withheld stands for a secret in a word of a Command. No real argument can hold it.
const Withheld = "\x00"

// Command is a command line that can be pasted into a shell. Each Withheld becomes a variable,
// and the shell refuses to run the command until that is set.
func Command(words ...string) string {
	secrets := 0
	quoted := make([]string, len(words))
	for i, word := range words {
		parts := strings.Split(word, Withheld)
		for k, part := range parts {
			if k > 0 {
				secrets++
				quoted[i] += fmt.Sprintf(`"${SECRET_%d:?set it to the value that you gave}"`, secrets)
			}
			if part != "" || len(parts) == 1 {
				quoted[i] += Quote(part)
			}
		}
	}
	return strings.Join(quoted, " ")
}
