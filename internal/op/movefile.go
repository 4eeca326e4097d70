package op

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tfsurgeon/tfsurgeon/internal/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/textenc"
)

const (
	quotedKey = `\["(?:[^"\\]|\\.)*"\]`
	curlyKey  = `\[[“”„‘’][^"\]]*[“”‘’]\]`
)

var (
	// A word is a spreadsheet's quoted cell, a shell's quoted word, or a bare address whose keys may hold anything.
	moveWord = lazy.Regexp(`"(?:[^"\\]|""|\\.)*"|'[^']*'|(?:` + quotedKey + `|` + curlyKey + `|\[\\".*?\\"\]|[^\s\p{Z},;|"'>→` + "`" + `])+>?|>`)

	commandWords     = []string{"terraform", "tofu", "tfsurgeon", "state", "mv"}
	destinationWords = lazy.Regexp(`(?i)^(to|new|dst|dest|destination|target|after)($|[^a-z]|addr)`)
	sourceWords      = lazy.Regexp(`(?i)^(from|old|src|source|current|before)($|[^a-z]|addr)`)
	looksLikeAddress = lazy.Regexp(`^\.$|\*|^[\pL\d_-]+\.[\pL\d_$-]+($|[.\[{])`)
	// otherStep is a line of a script that changes a state, or chooses one, and so must not pass for a title.
	otherStep = lazy.Regexp(`^\s*((cd|pushd)\s|(export\s+)?TF_WORKSPACE=|(terraform|tofu)\s+(workspace|import|taint|untaint|apply|destroy|state\s+(rm|push|replace-provider))\b)`)
)

// NamesSource reports whether a column's heading means where something comes from.
func NamesSource(heading string) bool { return sourceWords().MatchString(heading) }

// NamesDestination reports whether a column's heading means where something goes.
func NamesDestination(heading string) bool { return destinationWords().MatchString(heading) }

// ParseMoves reads one move a line: a source and a destination, apart by spaces, a tab, a comma, a semicolon
// or an arrow. It skips blank lines, comments, titles and a header above the moves, and a leading `terraform state mv`.
func ParseMoves(name string, data []byte) ([]Pair, error) {
	text, _, err := textenc.MaxState.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	var (
		pairs  []Pair
		all    problems
		header moveHeader
	)
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), "\n")
	for i := 0; i < len(lines); i++ {
		origin, line := fmt.Sprintf("%s:%d", name, i+1), lines[i]
		words := splitWords(line)
		for len(words) > 0 && words[len(words)-1].text == `\` && i+1 < len(lines) { // a shell's continued line
			i++
			words = append(words[:len(words)-1], splitWords(lines[i])...)
		}
		switch {
		case otherStep().MatchString(line):
			all.add(fmt.Errorf("%s: this command is not a move; take it out, and choose the state with -C or --workspace", origin))
		case len(words) == 0:
		case len(pairs)+len(all) == 0 && isTitle(words):
			if found, ok := readHeader(words); ok {
				header = found
			}
		case slices.ContainsFunc(words, func(w word) bool { return !utf8.ValidString(w.text) }):
			all.add(fmt.Errorf("%s: this line is not UTF-8; save the file as UTF-8", origin))
		default:
			if pair, err := header.pair(words); err != nil {
				all.add(fmt.Errorf("%s: %w", origin, err))
			} else {
				pair.Origin = origin
				pairs = append(pairs, pair)
			}
		}
	}
	if len(pairs)+len(all) == 0 {
		return nil, errors.New(name + " holds no moves; write one a line, as SOURCE DESTINATION")
	}
	return pairs, all.err()
}

// word is part of a line. Its column counts the separators before it, other than spaces.
type word struct {
	text   string
	column int
}

func splitWords(line string) (words []word) {
	column, end := 0, 0
	for _, at := range moveWord().FindAllStringIndex(line, -1) {
		for _, b := range []byte(line[end:at[0]]) {
			if strings.IndexByte(",;|\t", b) >= 0 {
				column++
			}
		}
		text := line[at[0]:at[1]]
		if end = at[1]; strings.HasPrefix(text, "#") || strings.HasPrefix(text, "//") {
			break
		}
		if slices.Contains(commandWords, text) {
			continue
		}
		if text = strings.TrimSpace(unquoteWord(text)); text != "" {
			words = append(words, word{text, column})
		}
	}
	return words
}

func unquoteWord(text string) string {
	quote := text[0]
	if quote == '"' || quote == '\'' {
		text = text[1 : len(text)-1]
	} else {
		text = strings.TrimSuffix(strings.TrimSuffix(text, "->"), "=>")
	}
	if strings.Contains(text, `[\"`) && !strings.Contains(text, `["`) { // escaped for a shell
		return strings.ReplaceAll(text, `\"`, `"`)
	}
	if quote == '"' {
		return strings.ReplaceAll(text, `""`, `"`)
	}
	return text
}

// isTitle allows a file's name among other words, as in "Exported from moves.xlsx on Monday".
func isTitle(words []word) bool {
	isAddress := func(w word) bool { return looksLikeAddress().MatchString(w.text) }
	first := slices.IndexFunc(words, isAddress)
	return first < 0 || first > 0 && len(words) > 3 && !slices.ContainsFunc(words[first+1:], isAddress)
}

// moveHeader is what a header says. The zero one stands for none.
type moveHeader struct {
	reversed bool
	// wide is set if there are other columns than these two.
	wide                bool
	source, destination int
}

// readHeader is false unless the words name both columns.
func readHeader(words []word) (moveHeader, bool) {
	source := slices.IndexFunc(words, func(w word) bool { return NamesSource(w.text) })
	destination := slices.IndexFunc(words, func(w word) bool { return NamesDestination(w.text) })
	if source < 0 || destination < 0 || len(words) > 2 && words[source].column == words[destination].column {
		return moveHeader{}, false
	}
	h := moveHeader{reversed: destination < source, source: words[source].column, destination: words[destination].column}
	h.wide = slices.ContainsFunc(words, h.isOther)
	return h, true
}

func (h moveHeader) isOther(w word) bool { return w.column != h.source && w.column != h.destination }

func (h moveHeader) pair(words []word) (Pair, error) {
	if h.wide && words[len(words)-1].column > 0 {
		words = slices.DeleteFunc(words, h.isOther)
		if len(words) != 2 || words[0].column == words[1].column {
			return Pair{}, errors.New("the source's column and the destination's must hold one address each")
		}
	}
	switch {
	case len(words) != 2:
		return Pair{}, fmt.Errorf("a move is a source and a destination, so 2 fields, and this line has %d", len(words))
	case h.reversed:
		return Pair{From: words[1].text, To: words[0].text}, nil
	}
	return Pair{From: words[0].text, To: words[1].text}, nil
}
