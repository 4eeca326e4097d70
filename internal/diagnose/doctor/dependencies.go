package doctor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// graph has a node for each address that a resource has or a dependency names.
type graph struct {
	index   map[string]int
	nodes   []node
	edges   []edge
	scratch []byte
}

type node struct {
	address string // with no keys, if it is stored
	local   int    // where the address leaves its module
	data    bool
	stored  bool
	named   bool // by a dependency
	bad     bool // as a dependency
}

type edge struct {
	from, to int
	span     jsonspan.Span
}

func (g *graph) node(address []byte) int {
	i, known := g.index[string(address)]
	if !known {
		i = len(g.nodes)
		g.nodes = append(g.nodes, node{address: string(address)})
		g.index[g.nodes[i].address] = i
	}
	return i
}

func (g *graph) resource(module statefile.Module, mode statefile.Mode, typeName, name []byte) int {
	text := g.scratch[:0]
	text = append(text, module...)
	if module != "" {
		text = append(text, '.')
	}
	local := len(text)
	if mode == statefile.Data {
		text = append(text, "data."...)
	}
	text = append(append(append(text, typeName...), '.'), name...)
	g.scratch = text
	i := g.node(text)
	n := &g.nodes[i]
	n.stored = true
	n.local = local
	n.data = mode == statefile.Data
	return i
}

func (w *walker) dependencies() {
	for range w.cursor.Elements() {
		if span := w.cursor.Skip(); w.isDependencyText(span) {
			w.graph.edges = append(w.graph.edges, edge{to: w.graph.node(w.of(span).Unquoted()), span: span})
			w.checkDependency(w.graph.edges[len(w.graph.edges)-1])
		}
	}
}

// localDependencies reads depends_on, of which today's Terraform needs only that it holds strings.
func (w *walker) localDependencies() {
	for range w.cursor.Elements() {
		w.isDependencyText(w.cursor.Skip())
	}
}

func (w *walker) isDependencyText(span jsonspan.Span) bool {
	kind := w.of(span).Kind()
	if kind != stringKind {
		w.report(BadDependency, Error, span, "a dependency must be a string, not %s", kind).safe("Remove it.", jsonspan.Remove(w.text, span))
	}
	return kind == stringKind
}

var (
	ephemeral   = lazy.Regexp(`(^|\.)ephemeral\.([^.]+\.[^.]+)$`)
	instanceEnd = lazy.Regexp(`(\.\*|\.\d+|\[[^\[]*\])$`)
)

// parseResource reads the address of a resource or instance as strictly as Terraform does.
func parseResource(text string) (statefile.Addr, bool) {
	addr, err := statefile.ParseAddr(text)
	if err != nil {
		addr, err = statefile.ParseAddr(ephemeral().ReplaceAllString(text, "${1}data.$2"))
	}
	return addr, err == nil && !addr.IsModule() && isIdentifier([]byte(addr.Type)) && isIdentifier([]byte(addr.Name)) && hasValidSteps(addr.Module)
}

func isWholeResource(text string) bool {
	addr, ok := parseResource(text)
	return ok && addr.Key.IsZero()
}

func (w *walker) checkDependency(e edge) {
	n := &w.graph.nodes[e.to]
	if !n.named {
		n.named = true
		n.bad = !isWholeResource(n.address)
	}
	if !n.bad {
		return
	}
	f := w.report(BadDependency, Error, e.span, "the dependency %q must be a resource's address, with no keys", n.address)
	if whole := instanceEnd().ReplaceAllString(strings.TrimSpace(n.address), ""); isWholeResource(whole) {
		f.safe("Depend on "+whole+".", setString(e.span, whole))
	} else {
		f.safe("Remove it; the next apply records dependencies afresh.", jsonspan.Remove(w.text, e.span))
	}
}

func (w *walker) checkDependencies() {
	w.checkCycles()
	w.checkDangling()
}

// checkDangling makes one note of them all: Terraform itself leaves them, for a resource with a count of 0.
func (w *walker) checkDangling() {
	const mostShown = 3
	var names []string
	var patches []jsonspan.Patch
	dangling := map[int]bool{}
	end := 0
	for _, e := range w.graph.edges {
		n := &w.graph.nodes[e.to]
		if n.stored || n.bad {
			continue
		}
		if _, judged := dangling[e.to]; !judged {
			addr, _ := parseResource(n.address)
			i, known := w.graph.index[addr.Config().String()]
			// A data source that is not stored is read again, and an ephemeral resource is never stored.
			dangling[e.to] = addr.Mode == statefile.Managed && (!known || !w.graph.nodes[i].stored)
			if dangling[e.to] {
				names = append(names, n.address)
			}
		}
		if !dangling[e.to] {
			continue
		}
		if patch := jsonspan.Remove(w.text, e.span); patch.Span.Start >= end {
			patches = append(patches, patch)
			end = patch.Span.End
		}
	}
	if len(names) == 0 {
		return
	}
	if more := len(names) - mostShown; more > 0 {
		names = append(names[:mostShown], fmt.Sprintf("and %d more", more))
	}
	at := jsonspan.Span{Start: patches[0].Span.End - 1}
	if slices.ContainsFunc(w.findings, func(f Finding) bool { return f.Severity == Error }) {
		patches = nil // Curing an error may bring the resource back.
	}
	w.report(DanglingDependency, Note, at, "dependencies name resources that are not in the state, which Terraform ignores: %s", strings.Join(names, ", ")).
		safe("Remove those dependencies.", patches...)
}

// checkCycles reports each dependency that closes a cycle in a depth-first search.
func (w *walker) checkCycles() {
	const unseen, open, done = 0, 1, 2
	g := &w.graph
	edges := slices.Clone(g.edges)
	slices.SortStableFunc(edges, func(a, b edge) int { return a.from - b.from })
	starts := make([]int, len(g.nodes)+1)
	state := make([]uint8, len(g.nodes))
	for _, e := range edges {
		starts[e.from+1]++
	}
	for i := range g.nodes {
		starts[i+1] += starts[i]
	}
	var visit func(from int)
	visit = func(from int) {
		state[from] = open
		var reported map[int]int
		for _, e := range edges[starts[from]:starts[from+1]] {
			if state[e.to] == unseen {
				visit(e.to)
			}
			if state[e.to] != open || g.nodes[e.to].bad {
				continue
			}
			patch := jsonspan.Remove(w.text, e.span)
			if i, ok := reported[e.to]; ok {
				if fix := w.findings[i].Fix; patch.Span.Start >= fix.Patches[len(fix.Patches)-1].Span.End {
					fix.Patches = append(fix.Patches, patch)
				}
				continue
			} else if reported == nil {
				reported = map[int]int{}
			}
			reported[e.to] = len(w.findings)
			f := w.report(DependencyCycle, Warning, e.span, "its dependency on %s closes a cycle; that is harmless while the resources are configured, but a plan that destroys them fails", g.nodes[e.to].address)
			f.Address = g.nodes[from].address
			f.safe("Remove that dependency; the next apply records the real ones.", patch)
		}
		state[from] = done
	}
	for i := range g.nodes {
		if state[i] == unseen {
			visit(i)
		}
	}
}
