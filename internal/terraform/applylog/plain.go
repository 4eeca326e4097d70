package applylog

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

var (
	escape     = lazy.Regexp(`\x1b\[[0-9;?]*[A-Za-z]|\x1b[\]_][^\x07\x1b]*(?:\x07|\x1b\\)`)
	step       = lazy.Regexp(`( \(deposed[^)]*\))?: (Creating\.\.\.|Still creating\.\.\.|Creation complete|Destroying\.\.\.|Destruction complete|Modifying\.\.\.|Modifications complete)`)
	identifier = lazy.Regexp(`^(?: after \S+)? (?:\[([\w.]+)=(.*)\]|\(ID: (.*)\))$`)
	diagnostic = lazy.Regexp(`(?:^|\s)(Error|Warning): `)
	subject    = lazy.Regexp(`\bwith (\S.*),$`)
	added      = lazy.Regexp(`(\d+) added`)
	openKey    = lazy.Regexp(`\["(?:[^"\\]|\\.)*$`)
)

// longestAddress bounds the search for where an address begins.
const longestAddress = 2048

func withoutEscapes(line string) string {
	if !strings.Contains(line, "\x1b") {
		return line
	}
	return escape().ReplaceAllString(line, "")
}

func (p *parser) readPlain(line string) {
	if p.readStep(line) || p.readPlainPlan(line) || p.readPlainAction(line) {
		return
	}
	if m := diagnostic().FindStringSubmatch(line); m != nil {
		p.inError = m[1] == "Error"
	} else if m := subject().FindStringSubmatch(line); m != nil && p.inError {
		if addr, ok := managed(m[1]); ok && p.creating(addr) {
			p.endCreation(addr, Failed, Ref{})
		}
	}
	if before, counts, ended := strings.Cut(line, "Apply complete!"); ended && !fromProvisioner(before) {
		count := len(p.unstored) // if the line was cut short
		if m := added().FindStringSubmatch(counts); m != nil {
			count, _ = strconv.Atoi(m[1]) // One that is too large becomes the largest.
		}
		p.endApply(count)
	}
}

func (p *parser) readStep(line string) bool {
	// A key may itself hold the words of a step, so each match is tried.
	for _, m := range step().FindAllStringSubmatchIndex(line, 8) {
		addr, ok := addressEnding(line[:m[0]])
		if !ok || openKey().MatchString(line[:m[0]]) {
			continue
		}
		var ref Ref
		if id := identifier().FindStringSubmatch(line[m[1]:]); id != nil && id[1] != "" {
			ref = newRef(id[1], id[2])
		} else if id != nil {
			ref = newRef("id", id[3])
		}
		p.sawApply = true
		switch line[m[4]:m[5]] {
		case "Creating...":
			p.startCreation(addr)
		case "Still creating...":
			p.ensureCreating(addr)
		case "Creation complete":
			p.endCreation(addr, Completed, ref)
		case "Destroying...":
			p.startDestroy(addr, destroy{ref, m[2] >= 0})
		case "Destruction complete":
			p.endDestroy(addr)
		case "Modifying...":
			p.startUpdate(addr)
		case "Modifications complete":
			p.log.Updates[addr] = Completed
		}
		return true
	}
	return false
}

// addressEnding finds the longest address at the end of text, after whatever CI put first.
func addressEnding(text string) (statefile.Addr, bool) {
	inWord := false
	for i, r := range text {
		begins := !inWord && (unicode.IsLetter(r) || r == '_')
		inWord = unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_-.", r)
		if !begins || len(text)-i > longestAddress {
			continue
		}
		if addr, ok := managed(text[i:]); ok {
			return addr, !fromProvisioner(text[:i])
		}
	}
	return statefile.Addr{}, false
}

// fromProvisioner goes by the start of a line. What a provisioner prints may be another configuration's apply.
func fromProvisioner(start string) bool { return strings.Contains(start, "-exec): ") }
