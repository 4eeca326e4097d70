package proxy

import (
	"bytes"
	"iter"
	"os"
	"path/filepath"
	"sync"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/plugin"
)

// localFiles tells the requests that may make the provider read a file. A plan can write one, as an archive_file does,
// so the same request may have another answer in the next plan.
type localFiles struct {
	// dir is the provider's working directory, and changing is the name of a folder that only holds such files.
	dir, changing string
	// known has the result for each text that this run has sent.
	known sync.Map
}

func (l *localFiles) mayBeReadFor(request plugin.Message) bool {
	if bytes.Contains(request, []byte(l.changing)) {
		return true
	}
	for text := range shortStrings(request) {
		result, known := l.known.Load(string(text))
		if !known {
			result = l.namesOne(text)
			l.known.Store(string(text), result)
		}
		if names, _ := result.(bool); names {
			return true
		}
	}
	return false
}

// namesOne passes over the folders that an argument equals by chance, such as "/" or "policy".
func (l *localFiles) namesOne(text []byte) bool {
	path := string(text)
	mayNameFolder := !filepath.IsAbs(path) && bytes.ContainsAny(text, "./")
	if !filepath.IsAbs(path) {
		path = l.dir + string(filepath.Separator) + path // Cleaning would resolve ".." across a link.
	}
	info, err := os.Stat(path)
	return err == nil && (!info.IsDir() || mayNameFolder)
}

// shortStrings gives whatever reads as a string of msgpack, wherever it starts. One too many does no harm.
func shortStrings(data []byte) iter.Seq[[]byte] {
	const firstFixed, lastFixed, withLength = 0xa0, 0xbf, 0xd9
	return func(yield func([]byte) bool) {
		for i, b := range data {
			start, length := i+1, 0
			switch {
			case firstFixed <= b && b <= lastFixed:
				length = int(b - firstFixed)
			case b == withLength && start < len(data):
				length = int(data[start])
				start++
			}
			if length > 0 && start+length <= len(data) && !yield(data[start:start+length]) {
				return
			}
		}
	}
}
