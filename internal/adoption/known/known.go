// Package known is the table of what no schema tells about adopting a type: how its import ID is spelled, how its
// objects are found, and which of them nobody would adopt. It holds data only, one file to a provider.
//
// Nothing here is trusted. The provider must find what a format or a route names, and a plan must prove it.
package known

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Type is what is known of some resource types.
type Type struct {
	// Names are types, or patterns with *. The first entry that fits a type is the one for it.
	Names []string
	// IDs spell the import ID from the object's values. The first that can be filled in is the ID.
	IDs []Template
	// Routes find the objects of a type that the provider cannot list. With nil, a data source that is named for many of it is tried.
	Routes []Route
	// Unique are arguments that together single out an object, although its ID is made up.
	Unique []string
	// Present, for a type with no importer, is an attribute that is empty where there is no such object.
	Present string
	// Covers give the names that "objects" stands for when it is empty. The object must hold for each.
	Covers []Route
	// Unread is an argument that the provider never reads, and that an update sends all the same.
	Unread string
	// Data means that the objects are content and not infrastructure, so they are listed only on request.
	Data bool
	// ListedAs is the type under which the same objects are found.
	ListedAs string
	// Is describes those of them that are of this type, where its importer takes any.
	Is Conditions
}

// CoverOf returns the one of Covers that fits an object's values, or nil.
func (t *Type) CoverOf(values []byte) *Route {
	if i := slices.IndexFunc(t.Covers, func(route Route) bool { return route.When.Hold(values) }); i >= 0 {
		return &t.Covers[i]
	}
	return nil
}

// IsSingleton reports a setting of which an account or a region has one, so that its ID names nothing.
func (t *Type) IsSingleton() bool {
	return len(t.Routes) == 1 && t.Routes[0].Parent == "" && t.Routes[0].DataSource == "" && !t.Routes[0].Partial
}

// Route is one way to the import IDs of a type's objects.
// Its templates see "parent", "place", "item" and, for an item of a map, "key".
type Route struct {
	// Parent is a type for each of whose objects the route is taken, if that object fits When. With none it is taken once.
	Parent string
	When   Conditions
	// Owned describes the parents and places whose children all belong to the cloud. They are searched only on request.
	Owned Conditions
	// Place is a second type, with each of whose objects every parent is paired.
	Place string

	// DataSource is read, or Call is made, with Arguments. With neither, Items are in the parent.
	DataSource string
	Call       *Call
	Arguments  map[string]any
	// Items is the path of a list, a map or one value. With none there is a single item.
	Items string
	// Only describes the items of a Call that can be objects of the type.
	Only Conditions
	// IDs are tried in order, until the provider finds an object by one. With none, the type's one object has an empty identity.
	IDs []Template

	// Whole means that each item is the object, so that it need not be read again.
	Whole bool
	// Folders means that an item which ends in a slash holds more. The templates see its path as "folder".
	Folders bool
	// Partial means that it finds only the objects which something else uses.
	Partial bool
}

// NeedsAccount reports a route whose call or IDs hold the account's ID.
func (r *Route) NeedsAccount() bool {
	return strings.Contains(fmt.Sprint(r.IDs, r.Arguments), "{account}")
}

// ArgumentsFor fills in the route's Arguments, and reports false if the scope lacks a value.
func (r *Route) ArgumentsFor(scope []byte) (arguments map[string]any, filled bool) {
	filled = true
	arguments = map[string]any{}
	for name, value := range r.Arguments {
		arguments[name] = attr.Map(value, nil, func(_ statefile.Path, leaf any) any {
			template, isText := leaf.(string)
			if !isText {
				return leaf
			}
			text, hasValues := Template(template).Fill(scope)
			filled = filled && hasValues
			return text
		})
	}
	return arguments, filled
}

// Of returns what is known of a resource type. It must not be changed.
func Of(resourceType string) *Type {
	if found, cached := byName.Load(resourceType); cached {
		known, _ := found.(*Type)
		return known
	}
	known := &Type{}
	if i := slices.IndexFunc(types(), func(t Type) bool { return Fits(t.Names, resourceType) }); i >= 0 {
		known = &types()[i]
	}
	byName.Store(resourceType, known)
	return known
}

var (
	types = sync.OnceValue(func() []Type {
		return slices.Concat(awsOtherNames(), awsTypes(), kubernetesTypes(), vaultTypes(), postgresqlTypes())
	})
	byName sync.Map
)

// Fits reports whether a type has one of the names, in which * stands for any text.
func Fits(names []string, resourceType string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		fits, _ := path.Match(name, resourceType) // The patterns are ours.
		return fits
	})
}

var stateOnlyProviders = []string{"terraform", "null", "random", "time", "tls"}

// IsStateOnly reports a provider whose objects have nothing behind them but their entries, as with a random_id.
func IsStateOnly(source string) bool {
	namespace := path.Base(path.Dir(source))
	return slices.Contains([]string{"builtin", "hashicorp", "opentofu"}, namespace) && slices.Contains(stateOnlyProviders, path.Base(source))
}

// Reasons why nobody would adopt an object.
const (
	MadeWithParent = "made by the cloud along with its parent"
	MadeByService  = "managed by the cloud's own services"
	OnlyDefaults   = "only states defaults"
	PartOfParent   = "part of its parent's configuration"
	AnotherType    = "another type's object"
	OfCluster      = "part of the cluster itself"
	OfController   = "owned by a controller or by Helm"
	OfStack        = "owned by a CloudFormation stack"
	OfStackObject  = "part of an object that a CloudFormation stack owns"
	BuiltIn        = "built in"
)

// Rule says which objects nobody would adopt.
type Rule struct {
	Types  []string
	Reason string
	When   Conditions
}

// Rules are in order of precedence.
var Rules = sync.OnceValue(func() []Rule { return slices.Concat(awsRules(), kubernetesRules(), vaultRules(), postgresqlRules()) })

// Reference says that an argument holds the name of another object, although nothing in its form shows that.
type Reference struct {
	// From are types, and Arguments are the last steps of a path, without list positions.
	From, Arguments []string
	// To are types, and Attribute is the path of their name.
	To        []string
	Attribute string
	// Within has the paths of values, such as a namespace, that both objects must have alike.
	Within []string
	// Beside has values that the other arguments of the same nested block must have.
	Beside map[string]string
}

// References are those of providers whose names the general rules do not recognise.
var References = sync.OnceValue(func() []Reference {
	return slices.Concat(kubernetesReferences(), vaultReferences(), postgresqlReferences())
})

// IsReference reports a top-level argument that names another object.
func IsReference(resourceType, argument string) bool {
	return slices.ContainsFunc(References(), func(r Reference) bool { return Fits(r.From, resourceType) && slices.Contains(r.Arguments, argument) })
}

// Service gathers types whose blocks belong in one file.
type Service struct {
	Name  string
	Types []string
}

// Services are in order of precedence. Any other type goes by the service in its objects' IDs.
var Services = sync.OnceValue(func() []Service { return slices.Concat(awsServices(), kubernetesServices(), vaultServices()) })

func of(names ...string) []string        { return names }
func ids(formats ...Template) []Template { return formats }
