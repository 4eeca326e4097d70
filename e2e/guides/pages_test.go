package guides

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

var (
	link       = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	inlineCode = regexp.MustCompile("`[^`]+`")
	heading    = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInSlug  = regexp.MustCompile(`[^\pL\pN _-]`)
)

func prose(t *testing.T, name string) string {
	var lines []string
	for _, b := range readPage(t, name) {
		if !b.fenced {
			lines = append(lines, b.lines...)
		}
	}
	return strings.Join(lines, "\n")
}

// anchors are a page's headings, spelled as GitHub links to them.
func anchors(t *testing.T, name string) (slugs []string) {
	for _, match := range heading.FindAllStringSubmatch(prose(t, name), -1) {
		slugs = append(slugs, strings.ReplaceAll(notInSlug.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return slugs
}

func TestLinksResolveAndReachEveryPage(t *testing.T) {
	t.Parallel()
	reached := []string{"README.md"}
	for i := 0; i < len(reached); i++ {
		name := reached[i]
		for _, match := range link.FindAllStringSubmatch(inlineCode.ReplaceAllString(prose(t, name), ""), -1) {
			if strings.Contains(match[1], "://") {
				continue
			}
			file, anchor, _ := strings.Cut(match[1], "#")
			target := name
			if file != "" {
				target = path.Join(path.Dir(name), file)
			}
			if _, err := os.Stat(filepath.Join(testenv.Root(t), target)); err != nil {
				t.Errorf("%s links to %s: %v", name, match[1], err)
				continue
			}
			if anchor != "" && !slices.Contains(anchors(t, target), anchor) {
				t.Errorf("%s links to %s, which has no such heading", name, match[1])
			}
			if path.Ext(target) == ".md" && !slices.Contains(reached, target) {
				reached = append(reached, target)
			}
		}
	}
	for _, name := range pages(t) {
		if !slices.Contains(reached, name) {
			t.Errorf("no links lead from the README to %s", name)
		}
	}
}
