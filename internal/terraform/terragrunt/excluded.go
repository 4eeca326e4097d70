package terragrunt

import (
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

// exclusionOf returns the pattern of exclude_from_copy that keeps a file out of the working copy, or "".
// The patterns start at each of the two folders that Terragrunt copies.
func (u *Unit) exclusionOf(file string) string {
	top := u.source.root
	if u.holds(file) {
		top = u.Dir
	}
	if top == "" || !tffile.IsWithin(top, file) {
		return ""
	}
	name, _ := filepath.Rel(top, file) // Both are absolute.
	for _, pattern := range u.config.Terraform.ExcludeFromCopy {
		if excludes(pattern, top, filepath.ToSlash(name)) {
			return pattern
		}
	}
	return ""
}

// excludes also covers what Terragrunt does with a match: it leaves out every path that begins with it.
func excludes(pattern, top, name string) bool {
	glob, err := regexp.Compile("^" + globExpression(strings.TrimPrefix(path.Clean(pattern), "/")) + "$")
	if err != nil {
		return false // Terragrunt reports it.
	}
	for end := 1; end < len(name); end++ {
		if glob.MatchString(name[:end]) && exists(filepath.Join(top, name[:end])) {
			return true
		}
	}
	return glob.MatchString(name)
}

// globExpression spells a glob as a regular expression.
func globExpression(glob string) string {
	return strings.NewReplacer(
		`\*\*/`, `(.*/)?`, `\*\*`, `.*`, `\*`, `[^/]*`, `\?`, `[^/]`,
		`\[!`, `[^`, `\[\^`, `[^`, `\[`, `[`, `\]`, `]`, `\{`, `(`, `\}`, `)`, `,`, `|`,
	).Replace(regexp.QuoteMeta(glob))
}
