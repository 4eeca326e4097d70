package secret

import (
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Marked knows the values that some states or their providers mark sensitive, so that an unmarked copy
// in another object is masked too. The zero Marked is ready, and is safe for concurrent use.
type Marked struct {
	mu        sync.RWMutex
	unread    []func()
	anyUnread atomic.Bool
	states    map[*statefile.State]bool
	values    Values
	// public holds the marked values that are known to be the names of things.
	public map[string]bool
}

// Add adds a state, which is not read until there is something to mask.
func (m *Marked) Add(state *statefile.State) {
	m.later(func() { m.read(state) })
}

// AddFrom adds the values that source gives. It is not called until there is something to mask.
func (m *Marked) AddFrom(source func() []string) {
	m.later(func() {
		for _, secret := range source() {
			m.share(secret)
		}
	})
}

// AddValue adds text, and each string in it if it is JSON, as though a state marked it, but however short it is.
func (m *Marked) AddValue(text string) {
	add := func(secret string) {
		if !tellsNothing(secret) {
			m.values.add(secret, asWhole)
			m.values.AddOwn(secret)
		}
	}
	m.later(func() {
		add(text)
		if jsonspan.Valid([]byte(text)) {
			eachText([]byte(text), add)
		}
	})
}

func (m *Marked) later(add func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.unread = append(m.unread, add)
	m.anyUnread.Store(true)
}

func (m *Marked) catchUp() {
	if !m.anyUnread.Load() {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, add := range m.unread {
		add()
	}
	m.unread = nil
	m.anyUnread.Store(false)
}

func (m *Marked) read(state *statefile.State) {
	if m.states[state] {
		return
	}
	if m.states == nil {
		m.states = map[*statefile.State]bool{}
		m.public = map[string]bool{}
	}
	m.states[state] = true
	objects := state.Objects()
	for _, identifier := range publishedIdentifiers(objects) {
		m.public[identifier] = true
	}
	shares := slices.Collect(slices.Chunk(objects, len(objects)/runtime.GOMAXPROCS(0)+1))
	found := make([][]string, len(shares))
	var readers sync.WaitGroup
	for i, share := range shares {
		readers.Go(func() { found[i] = declaredIn(share) })
	}
	readers.Wait()
	for _, secret := range slices.Concat(found...) {
		m.share(secret)
	}
	for _, output := range state.Outputs() {
		if output.Sensitive {
			eachText(output.Value, m.share)
		}
	}
}

// declaredIn returns the texts that the objects or their providers mark.
func declaredIn(objects []*statefile.Object) (secrets []string) {
	keep := func(secret string) { secrets = append(secrets, secret) }
	var paths []statefile.Path
	var marks *pathTree // Neighbours mostly have the same.
	for _, o := range objects {
		if readsAsNames(publishedValue(o)) {
			continue
		}
		own := o.SensitivePaths()
		if !slices.EqualFunc(own, paths, slices.Equal) {
			paths = own
			marks = newPathTree(paths)
		}
		at := top(o.Addr(), marks)
		if at.leadsToSecret() {
			attributes := o.Attributes()
			eachDeclared(at, jsonspan.NewCursor(attributes), attributes, keep)
		}
	}
	return secrets
}

// eachDeclared follows only the paths that lead to a secret.
func eachDeclared(at position, c *jsonspan.Cursor, doc []byte, visit func(string)) {
	switch {
	case at.declared || at.presumed:
		eachText(c.Value(), visit)
	case !at.leadsToSecret():
		c.Skip()
	case c.Kind() == jsonspan.Array:
		i := 0
		for range c.Elements() {
			eachDeclared(at.into(statefile.IntKey(i)), c, doc, visit)
			i++
		}
	default:
		for key := range c.Members() {
			quoted := key.Of(doc)
			if at.mayLeadThrough(quoted.Unquoted()) {
				eachDeclared(at.into(statefile.StringKey(unquote(quoted))), c, doc, visit)
			}
		}
	}
}

func (m *Marked) share(secret string) {
	if m.values.reaches[secret] == anywhere || m.public[secret] {
		return
	}
	m.values.AddShared(secret)
	eachPart(secret, m.values.add)
}

// eachPart visits what may recur of a secret that is a document, a connection string or base64.
// Much of a document is no secret, so only a part that looks like one is sought inside other text.
func eachPart(secret string, visit func(part string, r reach)) {
	if decoded := decodedText(secret); decoded != "" {
		visit(decoded, sharedReach(decoded))
		secret = decoded
	}
	if !strings.Contains(secret, ":") && !strings.Contains(secret, "=") && !strings.Contains(secret, " ") && !strings.HasPrefix(secret, "[") {
		return
	}
	s := search{found: func(part string) { visit(part, sharedReach(part)) }}
	s.text(secret)
	if document := documentIn(secret); document != nil {
		eachText(document, func(part string) {
			if looksGenerated(part) {
				visit(part, sharedReach(part))
			} else if len(part) >= distinctive {
				visit(part, min(sharedReach(part), asWhole))
			}
		})
	}
}

func (m *Marked) isEmpty() bool {
	if m == nil {
		return true
	}
	m.catchUp()
	m.mu.RLock()
	defer m.mu.RUnlock()
	return len(m.values.reaches) == 0
}

func (m *Marked) isPublic(value string) bool {
	if m == nil {
		return false
	}
	m.catchUp()
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.public[value]
}

func (m *Marked) find(text string) []span {
	if m == nil {
		return nil
	}
	m.catchUp()
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.values.find(text)
}
