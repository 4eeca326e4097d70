package secret

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// reach is where a known value counts as a copy of the secret, and not as chance.
type reach uint8

const (
	nowhere reach = iota
	asWhole
	asWord
	anywhere
)

const (
	// shortest is the length below which a value cannot be told from ordinary words.
	shortest = 4
	// shortestShared is the length below which a secret of one object is not looked for in the others.
	shortestShared = 6
	// longestRespelled is the length above which nobody puts a value in a URL or between quotes.
	longestRespelled = 256
)

// Values finds known secrets in a text in one pass, however many they are. The zero Values is empty.
// It may be searched concurrently while nothing is added.
type Values struct {
	reaches map[string]reach
	// lengths are those of the values that start with the same bytes.
	lengths map[[shortest]byte][]int
	// outlines spare the hashing of a long text that only starts like a value.
	outlines map[outline]bool
	least    int // the smallest of the lengths
	// hasPunctuation is set if a template may have had to escape one of the values.
	hasPunctuation bool
}

type outline struct {
	head, tail [shortest]byte
	length     int
}

func headOf(text string) [shortest]byte { return [...]byte{text[0], text[1], text[2], text[3]} }

func outlineOf(text string) outline {
	return outline{headOf(text), headOf(text[len(text)-shortest:]), len(text)}
}

// AddOwn adds a secret of the object whose values will be searched. An equal value is a copy, however short.
func (v *Values) AddOwn(secret string) {
	r := max(sharedReach(secret), asWhole)
	if r == asWhole && len(secret) >= shortestShared && !isCommon(secret) {
		r = asWord
	}
	if len(secret) > 1 && !tellsNothing(secret) {
		v.add(secret, r)
	}
}

// AddShared adds a secret of another object, unless it is a value that would recur by chance.
func (v *Values) AddShared(secret string) { v.add(secret, sharedReach(secret)) }

func sharedReach(secret string) reach {
	const longestName = 20
	switch {
	case len(secret) < shortestShared || isCommon(secret):
		return nowhere
	case len(secret) < distinctive && isPlain(secret):
		return nowhere
	case len(secret) < distinctive, len(secret) < longestName && isWordy(secret):
		return asWord
	}
	return anywhere
}

func isPlain(text string) bool {
	return skip(text, 0, isLetter) == len(text) || skip(text, 0, isDigit) == len(text)
}

// IsPlainWord reports a short word or number, which a provider marks sensitive like any other value of an argument.
func IsPlainWord(text string) bool {
	const longest = 11
	return len(text) <= longest && isPlain(text)
}

// add also takes the spellings in which other text holds a value.
func (v *Values) add(secret string, r reach) {
	if r <= v.reaches[secret] {
		return
	}
	v.insert(secret, r)
	if r == asWhole {
		return
	}
	if len(secret) <= longestRespelled && skip(secret, 0, isNameByte) < len(secret) {
		v.hasPunctuation = true
		for _, spelling := range spellings(secret) {
			v.insert(spelling, r)
		}
	}
	if !strings.Contains(secret, "\n") {
		return
	}
	// YAML indents each line of a key.
	for line := range strings.Lines(secret) {
		line = strings.TrimSpace(line)
		isBody := len(line) >= shortestToken && skip(line, skip(line, 0, isBase64), isPadding) == len(line)
		if isBody || len(line) == len(strings.TrimSpace(secret)) {
			v.insert(line, min(r, sharedReach(line)))
		}
	}
}

func spellings(secret string) []string {
	unquoted := func(quoted string) string { return quoted[1 : len(quoted)-1] }
	inJSON := unquoted(quote(secret))
	inQuery := url.QueryEscape(secret)
	return []string{
		inQuery, strings.ReplaceAll(inQuery, "+", "%20"), url.User(secret).String(),
		inJSON, unquoted(strconv.Quote(secret)),
		strings.ReplaceAll(strings.ReplaceAll(inJSON, "${", "$${"), "%{", "%%{"),
		strings.ReplaceAll(strings.ReplaceAll(strings.ReplaceAll(inJSON, "<", `\u003c`), ">", `\u003e`), "&", `\u0026`),
		strings.ReplaceAll(secret, "'", "''"), strings.ReplaceAll(secret, "'", `'\''`), strings.ReplaceAll(secret, `"`, `""`),
	}
}

func (v *Values) insert(value string, r reach) {
	if r <= v.reaches[value] {
		return
	}
	if v.reaches == nil {
		v.reaches = map[string]reach{}
		v.lengths = map[[shortest]byte][]int{}
		v.outlines = map[outline]bool{}
	}
	v.reaches[value] = r
	if r == asWhole || len(value) < shortest {
		return
	}
	if len(v.lengths) == 0 || len(value) < v.least {
		v.least = len(value)
	}
	head := headOf(value)
	if at, present := slices.BinarySearch(v.lengths[head], len(value)); !present {
		v.lengths[head] = slices.Insert(v.lengths[head], at, len(value))
	}
	v.outlines[outlineOf(value)] = true
}

// In reports whether text holds one of the values, also inside JSON, base64 and gzip, or a secret that is Evident.
func (v *Values) In(text string) bool {
	return (&search{known: v.find}).finds(text)
}

// Hide masks the values in a message, and the secrets that are evident in it.
func (v *Values) Hide(message string) string {
	return (&search{known: v.find, prose: true}).hide(message)
}

// find returns the spans of the values in text. They may overlap.
func (v *Values) find(text string) []span {
	if v == nil || len(v.reaches) == 0 {
		return nil
	}
	spans := v.findAsSpelled(text)
	if !v.hasPunctuation {
		return spans
	}
	for _, e := range escapings {
		spans = append(spans, e.find(text, v.findAsSpelled, mostEscapings)...)
	}
	return spans
}

func (v *Values) findAsSpelled(text string) []span {
	if v.reaches[text] != nowhere {
		return []span{{0, len(text)}}
	}
	var spans []span
	for i := 0; len(v.lengths) > 0 && i+v.least <= len(text); i++ {
		lengths := v.lengths[headOf(text[i:])]
		if lengths == nil {
			continue
		}
		if end := v.longestAt(text, i, lengths); end > i {
			spans = append(spans, span{i, end})
			// A long value that repeats itself would otherwise be compared at each of its offsets.
			i = max(i, end-longestRespelled)
		}
	}
	return spans
}

// longestAt returns the end of the longest value that starts at an offset, or 0.
func (v *Values) longestAt(text string, start int, lengths []int) int {
	for _, length := range slices.Backward(lengths) {
		found := span{start, start + length}
		if found.end > len(text) || !v.outlines[outlineOf(found.of(text))] {
			continue
		}
		r := v.reaches[found.of(text)]
		if r == anywhere || (r == asWord && standsAlone(text, found)) {
			return found.end
		}
	}
	return 0
}

// standsAlone reports a word of its own. One in an ARN is the name of something.
func standsAlone(text string, word span) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:word.start])
	following, _ := utf8.DecodeRuneInString(text[word.end:])
	inIdentifier := len(text) <= longestWord && isIdentifier(text) && isWordy(word.of(text))
	return !inWord(before) && !inWord(following) && !inIdentifier
}

func inWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
