package tfrun

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// detach blanks the blocks that tie a file to the real state, keeping every
// other byte where it was. With no backend there is nothing to initialise and no
// override to outrank; were a block missed, Terraform would ask for init and stop.
func detach(name string, src []byte, encrypted bool) []byte {
	paths := []string{"terraform/backend", "terraform/cloud", "terraform/state_store"}
	for _, target := range encryptionTargets(encrypted) {
		paths = append(paths, "terraform/encryption/"+target)
	}
	return blankBlocks(name, src, paths)
}

func blankBlocks(name string, src []byte, paths []string) []byte {
	if strings.HasSuffix(name, ".json") {
		return blankJSON(src, paths)
	}
	return blankHCL(src, paths)
}

// detachEncryption does the same for the value of TF_ENCRYPTION.
func detachEncryption(config string, encrypted bool) string {
	if strings.HasPrefix(strings.TrimSpace(config), "{") {
		return string(blankJSON([]byte(config), encryptionTargets(encrypted)))
	}
	// OpenTofu crashes on a value of nothing but spaces.
	return strings.TrimSpace(string(blankHCL([]byte(config), encryptionTargets(encrypted))))
}

// encryptionTargets names what OpenTofu must not expect to be encrypted. Keys
// stay, for an encrypted candidate and for remote state data sources.
func encryptionTargets(encryptedState bool) []string {
	if encryptedState {
		return []string{"plan"}
	}
	return []string{"plan", "state"}
}

// blankHCL works on tokens, so that it copes with Terraform 0.11's syntax too.
func blankHCL(src []byte, paths []string) []byte {
	type openBlock struct {
		path  string
		start int
	}
	out := bytes.Clone(src)
	tokens, _ := hclsyntax.LexConfig(src, "", hcl.InitialPos)
	var stack []openBlock
	name := ""
	start := -1 // of the item being read
	for _, t := range tokens {
		switch t.Type {
		case hclsyntax.TokenOBrace:
			if len(stack) > 0 {
				name = stack[len(stack)-1].path + "/" + name
			}
			stack = append(stack, openBlock{name, start})
			name = ""
			start = -1
		case hclsyntax.TokenCBrace:
			if last := len(stack) - 1; last >= 0 {
				if slices.Contains(paths, stack[last].path) {
					blank(out[stack[last].start:t.Range.End.Byte])
				}
				stack = stack[:last]
			}
			name = ""
			start = -1
		case hclsyntax.TokenNewline, hclsyntax.TokenComment:
			if bytes.HasSuffix(t.Bytes, []byte("\n")) {
				name = ""
				start = -1
			}
		default:
			if start < 0 {
				start = t.Range.Start.Byte
			}
			if name == "" && (t.Type == hclsyntax.TokenIdent || t.Type == hclsyntax.TokenQuotedLit) {
				name = string(t.Bytes)
			}
		}
	}
	return out
}

func blank(text []byte) {
	for i, c := range text {
		if c != '\n' {
			text[i] = ' '
		}
	}
}

// blankJSON renames the properties at paths to "//", which HCL takes for a comment.
func blankJSON(src []byte, paths []string) []byte {
	out := bytes.Clone(src)
	dec := json.NewDecoder(bytes.NewReader(src))
	dec.UseNumber()
	var walk func(prefix string) bool
	walk = func(prefix string) bool {
		open, err := dec.Token()
		if open != json.Delim('{') && open != json.Delim('[') {
			return err == nil
		}
		for dec.More() {
			inner := prefix // an array only repeats a block
			if open == json.Delim('{') {
				token, _ := dec.Token()
				key, ok := token.(string)
				if !ok {
					return false
				}
				if slices.Contains(paths, prefix+key) {
					end := int(dec.InputOffset())
					quoted := out[bytes.LastIndexByte(src[:end-1], '"'):end]
					blank(quoted)
					copy(quoted, `"//"`)
				}
				inner += key + "/"
			}
			if !walk(inner) {
				return false
			}
		}
		_, err = dec.Token()
		return err == nil
	}
	walk("")
	return out
}
