package script

import (
	"errors"
	"strings"

	"github.com/mattn/go-shellwords"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
)

// Split splits text into words as an action is.
func Split(text string) ([]string, error) {
	parser := &shellwords.Parser{}
	words, err := parser.Parse(withoutLetterEscapes(text))
	switch {
	case err != nil:
		return nil, errors.New("a quote is not closed, or a parenthesis is not quoted")
	case parser.Position >= 0:
		return nil, errors.New("an unquoted | ; & < or > would cut off the rest; put the word in single quotes")
	}
	return words, nil
}

// withoutLetterEscapes keeps \t and \n the letters that they are to tfmigrate, whose go-shellwords is older.
func withoutLetterEscapes(text string) string {
	var out strings.Builder
	var quote byte
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && quote != '\'' && i+1 < len(text):
			i++
			if text[i] != 't' && text[i] != 'n' {
				out.WriteByte(c)
			}
		case c == quote:
			quote = 0
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
		}
		out.WriteByte(text[i])
	}
	return out.String()
}

var plainWord = lazy.Regexp(`^[\w.\-/:=@,+*\[\]]+$`)

// join is the reverse of Split.
func join(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if !plainWord().MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
