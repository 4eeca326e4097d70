package refactor

import (
	"bytes"
	"path"
	"path/filepath"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

// rebasing keeps the paths in a block leading to the same files from another folder.
type rebasing struct {
	// back leads from the new folder to the old one, with forward slashes.
	back string
	// fromRoot means that the old folder is still the root module. newRoot means that Terraform now runs in the new one.
	fromRoot, newRoot bool
}

func pathBetween(from, to string) string {
	relative, err := filepath.Rel(from, to)
	if err != nil { // They are on two drives.
		relative = to
	}
	return filepath.ToSlash(relative)
}

func (p rebasing) splices(b *block) (splices []splice) {
	for _, r := range b.references {
		isMoved := r.key == "path.module" || (p.newRoot && (r.key == "path.root" || r.key == "path.cwd"))
		if isMoved && (!p.newRoot || !b.isInCommand(r)) {
			splices = append(splices, p.folder(r))
		}
	}
	if source := b.argument("source"); b.syntax.Type == "module" && tffile.IsLocalSource(constant(source)) {
		splices = append(splices, splice{spanOf(source.Expr.Range()), tfconfig.Quote(localSource(path.Join(p.back, constant(source))))})
	}
	if p.newRoot {
		splices = append(splices, p.workingPaths(b)...)
	}
	return splices
}

func (p rebasing) folder(r *reference) splice {
	if p.fromRoot {
		return splice{r.at, "path.root"}
	}
	back := strings.Trim(tfconfig.Quote("/"+p.back), `"`)
	src := r.owner.file.src
	if bytes.HasSuffix(src[:r.at.start], []byte("${")) && bytes.HasPrefix(src[r.at.end:], []byte("}")) {
		return splice{span{r.at.end + 1, r.at.end + 1}, back}
	}
	return splice{r.at, `"${` + r.key + `}` + back + `"`}
}

func localSource(relative string) string {
	if relative == ".." {
		return "../"
	}
	if tffile.IsLocalSource(relative) {
		return relative
	}
	return "./" + relative
}
