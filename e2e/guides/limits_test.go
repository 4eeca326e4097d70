package guides

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

const (
	emptyState = `{"version":4,"terraform_version":"1.5.7","serial":1,"lineage":"a","outputs":{},"resources":[]}` + "\n"
	mebibyte   = 1 << 20
)

var number = regexp.MustCompile(`\d[\d,]*`)

// limit returns the numbers that docs/limits.md gives in a row's second column.
func limit(t *testing.T, row string) (figures []int) {
	t.Helper()
	_, rest, _ := strings.Cut(readFile(t, "docs/limits.md"), "\n| "+row+" |")
	cell, _, _ := strings.Cut(rest, "|")
	for _, digits := range number.FindAllString(cell, -1) {
		figure, err := strconv.Atoi(strings.ReplaceAll(digits, ",", ""))
		if err != nil {
			t.Fatal(err)
		}
		figures = append(figures, figure)
	}
	if figures == nil {
		t.Fatalf("the page has no figure for %q", row)
	}
	return figures
}

// trial is a run of the program beside a file named "input", which it must leave alone.
type trial struct {
	input, command string
	code           int
	prints         string
}

func (c trial) run(t *testing.T) {
	t.Helper()
	p := testenv.NewProject(t, "terraform", map[string]string{"input": c.input, "main.tf": ""})
	result := p.Surgeon(strings.Fields(c.command)...)
	if result.Code != c.code || !strings.Contains(result.Stdout+result.Stderr, c.prints) {
		t.Errorf("%s: want exit %d and %q, got %.2000s", c.command, c.code, c.prints, result)
	}
	if p.Read("input") != c.input {
		t.Errorf("%s changed its input", c.command)
	}
}

// trials are built from the page's own figures, so a change to either the page or the program fails.
var trials = map[string]func(figures []int) []trial{
	"Nesting in JSON or HCL": func(n []int) []trial {
		nested := func(levels int) string {
			return `{"x":` + strings.Repeat("[", levels-1) + strings.Repeat("]", levels-1) + "," + emptyState[1:]
		}
		imports := func(levels int) string {
			return "import {\nid = " + strings.Repeat("(", levels-1) + "1" + strings.Repeat(")", levels-1) + "\n}\n"
		}
		return []trial{
			{imports(n[0]), "adopt --from input --yes", 1, `has no "to"`},
			{imports(n[0] + 1), "adopt --from input --yes", 1, fmt.Sprintf("limit of %d levels", n[0])},
			{nested(n[0]), "list --state input", 0, ""},
			{nested(n[0] + 1), "list --state input", 1, fmt.Sprintf("limit of %d levels", n[0])},
		}
	},
	"What gzip expands to, in a file or from a backend": func(n []int) []trial {
		var packed bytes.Buffer
		writer := gzip.NewWriter(&packed)
		_, _ = writer.Write(make([]byte, mebibyte)) // Writing to memory cannot fail.
		_ = writer.Close()
		large := strings.Repeat(packed.String(), 2*n[1]*mebibyte/n[0]/packed.Len())
		return []trial{
			{strings.Repeat(packed.String(), n[1]+1), "list --state input", 1, fmt.Sprintf("limit of %d MiB", n[1])},
			{large, "list --state input", 1, fmt.Sprintf("limit of %d MiB", len(large)*n[0]/mebibyte)},
		}
	},
	"States in one damaged file": func(n []int) []trial {
		return []trial{
			{strings.Repeat(emptyState, n[0]), "doctor --state input", 2, "error concatenated"},
			{strings.Repeat(emptyState, n[0]+1), "repair --state input --yes", 2, fmt.Sprintf("limit of %d documents", n[0])},
		}
	},
	"A serial": func(n []int) []trial {
		around := func(state string, bits int) []trial {
			highest := ^uint64(0) >> (64 - bits)
			at := func(serial uint64) string {
				return strings.Replace(state, `"serial":1`, fmt.Sprintf(`"serial":%d`, serial), 1)
			}
			return []trial{
				{at(highest - 1), "bump --state input --dry-run", 0, fmt.Sprintf("-> %d", highest)},
				{at(highest), "bump --state input --yes", 1, "highest"},
			}
		}
		return append(around(emptyState, n[1]), around(flatList(1), n[4])...)
	},
	"A list, a file of configuration or variables, or a `--value-file`": func(n []int) []trial {
		text := strings.Repeat("\n", n[0]*mebibyte+1)
		refusal := fmt.Sprintf("the limit is %d MiB", n[0])
		return []trial{{text, "adopt --from input --yes", 1, refusal}, {text, "migrate --from input --yes", 1, refusal}}
	},
	"Rows in a list": func(n []int) []trial {
		return []trial{
			{"type,id\n" + numbered("a_b,id%d\n", n[0]+1), "adopt --from input --yes", 1, fmt.Sprintf("more than %d rows", n[0])},
			{"from,to\n" + strings.Repeat("a.b,a.c\n", n[1]+1), "mv --from input --yes", 1, fmt.Sprintf("more than %d rows", n[1])},
			{numbered("a%[1]d.tfstate,b%[1]d.tfstate\n", n[2]+1), "migrate --from input --yes", 1, fmt.Sprintf("more than %d rows", n[2])},
		}
	},
	"A script, or its settings": func(n []int) []trial {
		text, refusal := strings.Repeat("\n", n[0]*mebibyte+1), fmt.Sprintf("the limit is %d MiB", n[0])
		return []trial{{text, "run input --yes", 1, refusal}, {text, "run --config input --yes", 1, refusal}}
	},
	"The interval of `verify --watch`": func(n []int) []trial {
		return []trial{{"", fmt.Sprintf("verify --watch %dms", n[0]*1000-1), 1, fmt.Sprintf("at least %ds", n[0])}}
	},
	"Layers of base64 or quoting around a state": func(n []int) []trial {
		wrap := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
		text := emptyState
		for range n[0] {
			text = wrap(text)
		}
		return []trial{{text, "doctor --state input", 2, "error wrapped"}, {wrap(text), "doctor --state input", 2, "No state begins"}}
	},
	"Elements that a flatmap list claims beyond those it stores": func(n []int) []trial {
		const show = "show a_b.c list --raw --state input"
		return []trial{{flatList(1 + n[0]), show, 0, `["v"` + strings.Repeat(",null", n[0]) + "]"}, {flatList(2 + n[0]), show, 0, `["v"]`}}
	},
	"Lines above a list's header": func(n []int) []trial {
		titled := func(lines int) string { return strings.Repeat("Title\n", lines) + "type,id\na_b,\n" }
		return []trial{
			{titled(n[0]), "adopt --from input --yes", 1, fmt.Sprintf("input:%d:", n[0]+2)},
			{titled(n[0] + 1), "adopt --from input --yes", 1, "header"},
			{strings.Repeat("Title\n", n[0]+1) + "to,from\na.b,a.c\n", "mv --from input --yes", 1, "move it up"},
		}
	},
	"Rounds of correction in `adopt`":               defaultOf("adopt", "(default %d)"),
	"One check of `verify DIR` or `verify --watch`": defaultOf("verify", "(default %dh"),
	"Silence from all open lists in `discover`":     defaultOf("discover", "(default %dm"),
}

func defaultOf(command, format string) func([]int) []trial {
	return func(n []int) []trial { return []trial{{"", command + " --help", 0, fmt.Sprintf(format, n[0])}} }
}

func numbered(format string, count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

// flatList is a version 3 state with a list that stores one element and claims size.
func flatList(size int) string {
	return fmt.Sprintf(`{"version":3,"serial":1,"lineage":"a","modules":[{"path":["root"],"resources":{"a_b.c":
		{"type":"a_b","provider":"provider.a","primary":{"id":"x","attributes":{"id":"x","list.#":"%d","list.0":"v"}}}}}]}`, size)
}

func TestLimitsAreThoseOfThePage(t *testing.T) {
	t.Parallel()
	for row, build := range trials {
		t.Run(row, func(t *testing.T) {
			for _, c := range build(limit(t, row)) {
				c.run(t)
			}
		})
	}
}

func TestLimitOnAStatesSize(t *testing.T) {
	t.Parallel()
	gibibytes := limit(t, "A state, a plan or an apply's log")[0]
	p := testenv.NewProject(t, "terraform", map[string]string{"huge": "{", "small": emptyState})
	if err := os.Truncate(filepath.Join(p.Dir, "huge"), int64(gibibytes)<<30); err != nil { // sparse, so it costs nothing
		t.Fatal(err)
	}
	for _, command := range []string{"list --state huge", "bump --yes --state huge", "push huge --yes --state small", "diff small huge"} {
		if result := p.Surgeon(strings.Fields(command)...); result.Code != 1 || !strings.Contains(result.Stderr, fmt.Sprintf("the limit is %d GiB", gibibytes)) {
			t.Errorf("%s: got %s", command, result)
		}
	}
}

func TestLimitOnRedirects(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if left, _ := strconv.Atoi(r.URL.Path[1:]); left > 0 {
			http.Redirect(w, r, strconv.Itoa(left-1), http.StatusTemporaryRedirect)
		} else {
			fmt.Fprint(w, emptyState)
		}
	}))
	defer server.Close()
	most := limit(t, "Redirects of an `http` backend")[0]
	trial{"", fmt.Sprintf("pull --state %s/%d", server.URL, most), 0, emptyState}.run(t)
	trial{"", fmt.Sprintf("pull --state %s/%d", server.URL, most+1), 1, "307"}.run(t)
}

func TestLimitOnOneCheck(t *testing.T) {
	t.Parallel()
	server := testenv.StartHTTPState(t)
	server.Inject(testenv.HTTPFault{Hang: true, Times: -1})
	trial{"", "verify --timeout 50ms --state " + server.StateURL("/app"), 1, "50ms"}.run(t)
}

func TestLimitOnAMergesBase(t *testing.T) {
	t.Parallel()
	p := testenv.NewProject(t, "terraform", map[string]string{"ours": emptyState, "theirs": emptyState})
	for range limit(t, "Earlier states searched for a merge's base")[0] - 1 {
		p.MustSurgeon("bump", "--state", "ours", "--yes")
	}
	for _, want := range []string{"Three-way merge", "Two-way merge"} {
		p.MustSurgeon("bump", "--state", "ours", "--yes")
		if result := p.MustSurgeon("merge", "theirs", "--state", "ours", "--dry-run"); !strings.Contains(result.Stdout+result.Stderr, want) {
			t.Errorf("want %q, got %s", want, result)
		}
	}
}
