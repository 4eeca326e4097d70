// Package lookup reads through a data source what the resource of the same name does not.
package lookup

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/schema"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
)

// largestContent is the most bytes worth downloading. Every later plan and state would carry them.
const largestContent = 1 << 20

// contentResults are a data source's names for an object's content, the most exact first.
var contentResults = []string{"body_base64", "content_base64", "body", "content"}

// IsContent reports whether an argument gives the object's content itself.
func IsContent(argument string) bool { return argument == "content" || argument == "content_base64" }

// Offers reports whether the data source has a result for one of the resource's arguments.
func Offers(source *schema.Node, argument string) bool {
	if IsContent(argument) {
		return slices.ContainsFunc(contentResults, func(name string) bool { return isResult(source, name) })
	}
	return isResult(source, argument)
}

func isResult(source *schema.Node, name string) bool {
	field := source.Fields[name]
	return field != nil && field.Computed && field.Kind == schema.String
}

// Blocks fills in the header of a data block so that it reads the wanted arguments of the object.
// It may put a block before it. It returns nil if the object's values cannot say which one to read.
func Blocks(header tfconfig.Block, source *schema.Node, object attr.Object, wanted []string) []tfconfig.Block {
	block := header
	block.Attrs = inputs(source, object)
	if block.Attrs == nil {
		return nil
	}
	for _, argument := range wanted {
		if source.Fields["include_"+argument] != nil {
			block.Attrs = append(block.Attrs, tfconfig.Attr{Name: "include_" + argument, Value: true})
		}
	}
	if source.Fields["download_body"] == nil || source.Fields["content_length"] == nil {
		return []tfconfig.Block{block}
	}
	size := block
	size.Labels = []string{header.Labels[0], header.Labels[1] + "size"}
	size.Attrs = append(slices.Clone(block.Attrs), tfconfig.Attr{Name: "download_body", Value: false})
	smallEnough := fmt.Sprintf("data.%s.content_length <= %d ? 1 : 0", strings.Join(size.Labels, "."), largestContent)
	block.Meta = append(slices.Clone(block.Meta), tfconfig.Attr{Name: "count", Value: tfconfig.Expr(smallEnough)})
	block.Attrs = append(block.Attrs, tfconfig.Attr{Name: "download_body", Value: true})
	return []tfconfig.Block{size, block}
}

// inputs are the data source's required arguments and its scope or, if it requires none, the object's name.
func inputs(source *schema.Node, object attr.Object) []tfconfig.Attr {
	var keys, names, scope []tfconfig.Attr
	for _, name := range attr.Keys(source.Fields) {
		field := source.Fields[name]
		text, _ := object[name].(string)
		attr := tfconfig.Attr{Name: name, Value: text}
		switch {
		case field.Required && text == "":
			return nil
		case field.Required:
			keys = append(keys, attr)
		case !field.Optional || text == "":
		case field.Inherited || name == "namespace" || name == "project":
			scope = append(scope, attr)
		case name == "name" || strings.HasSuffix(name, "_name"):
			names = append(names, attr)
		}
	}
	if len(keys) == 0 {
		keys = names
	}
	if len(keys) == 0 {
		return nil
	}
	return append(keys, scope...)
}

// Result is what a data source read.
type Result attr.Object

// Describes reports whether the data source read the very object, and not another of that name or a later version.
func (r Result) Describes(object attr.Object) bool {
	for _, name := range []string{"arn", "etag", "self_link", "version_id"} {
		read := strings.Trim(attr.Text(r[name]), `"`)
		own := strings.Trim(attr.Text(object[name]), `"`)
		if read != "" && own != "" && read != own {
			return false
		}
	}
	return r != nil
}

// Content returns the object's content, if all of it was read.
func (r Result) Content() (content []byte, whole bool) {
	length := attr.Text(r["content_length"])
	if length == "0" {
		return nil, true
	}
	for _, name := range contentResults {
		text, _ := r[name].(string)
		if text == "" {
			continue
		}
		content, err := Decode(name, text)
		if err == nil && (length == "" || length == strconv.Itoa(len(content))) {
			return content, true
		}
	}
	return nil, false
}

// Decode gives the bytes that an argument's text stands for.
func Decode(argument, text string) ([]byte, error) {
	if strings.HasSuffix(argument, "_base64") {
		return base64.StdEncoding.DecodeString(text)
	}
	return []byte(text), nil
}

// Argument chooses how a block gives content. Terraform normalises Unicode in a string, which would change some texts.
func Argument(content []byte) (name, text string) {
	text = string(content)
	if utf8.Valid(content) && !strings.ContainsRune(text, 0) && cty.NormalizeString(text) == text {
		return "content", text
	}
	return "content_base64", base64.StdEncoding.EncodeToString(content)
}
