package cloudlist

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/known"
	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
)

// This file tells the objects that a CloudFormation stack owns. The provider hides the tags that say so, so the stacks are asked.

// stackResources has CloudFormation's types, such as AWS::S3::Bucket, by physical ID.
type stackResources map[string][]string

// markStackOwned asks only for the provider configurations that have an object left to offer.
func (w *walk) markStackOwned(objects []Object) (refusals []NoCalls) {
	for _, ref := range attr.Keys(w.direct) {
		var offered []*Object
		for i, o := range objects {
			if o.Provider != ref || o.CloudOwned != "" || !strings.HasPrefix(o.Type, "aws_") {
				continue
			}
			if _, isManaged := w.Managed.Find(o); !isManaged {
				offered = append(offered, &objects[i])
			}
		}
		if len(offered) == 0 {
			continue
		}
		resources, err := w.readStacks(ref)
		if err != nil {
			refusals = append(refusals, NoCalls{ref, err.Error()})
		}
		for _, o := range offered {
			if resources.hold(*o) {
				o.CloudOwned = known.OfStack
			}
		}
	}
	return refusals
}

// readStacks gives what it could read, also with an error.
func (w *walk) readStacks(ref string) (stackResources, error) {
	if err := w.openClient(ref); err != nil {
		return nil, err
	}
	if w.direct[ref].aws.IsOutOfBounds(known.Stacks().Call.API) {
		return nil, errors.New("the provider block has no endpoint for cloudformation")
	}
	k := kind{provider: ref}
	stacks, failure := w.itemsOfCall(list{kind: k, route: known.Stacks(), scope: []byte("{}")})
	resources := stackResources{}
	var mu sync.Mutex
	inParallel(stacks, func([]byte) kind { return k }, func(stack []byte) {
		parent := jsonspan.NewObject(jsonspan.Member{Key: "parent", Value: jsonspan.Value(stack).Key("item")})
		scopes, err := w.itemsOfCall(list{kind: k, route: known.StackResources(), scope: parent})
		mu.Lock()
		defer mu.Unlock()
		failure = cmp.Or(failure, err)
		for _, scope := range scopes {
			item := jsonspan.Value(scope).Key("item")
			id := item.Key("PhysicalResourceId").Str()
			resources[id] = append(resources[id], item.Key("ResourceType").Str())
		}
	})
	return resources, failure
}

// uniqueID matches the IDs that no two objects share, whatever their types.
var uniqueID = lazy.Regexp(`^arn:|^[a-z-]+-[0-9a-f]{17}$`)

// hold reports whether o is one of the resources, or a setting of one.
func (r stackResources) hold(o Object) bool {
	values := fieldsOf(o.Values)
	id := values.text("id")
	for _, name := range []string{id, o.ID, values.text("arn"), values.text("name"), values.text("identifier")} {
		if name == "" {
			continue
		}
		// A policy goes by its parent's ID, but a stack declares it apart.
		isPolicy := strings.HasSuffix(o.Type, "_policy")
		for _, stackType := range r[name] {
			rest, isAlike := afterStackType(o.Type, stackType)
			isSameObject := isAlike && rest == ""
			isSetting := isAlike && name == id
			sharesID := isSetting || uniqueID().MatchString(name)
			if isSameObject || (sharesID && !isPolicy) {
				return true
			}
		}
	}
	return false
}

// afterStackType gives the letters of a resource type that follow CloudFormation's service and noun, if it has those.
func afterStackType(resourceType, stackType string) (rest string, isAlike bool) {
	service, noun, _ := strings.Cut(strings.ToLower(strings.TrimPrefix(stackType, "AWS::")), "::")
	noun = strings.TrimPrefix(noun, "db") // AWS::RDS::DBCluster is aws_rds_cluster.
	if noun == "managedpolicy" {
		noun = "policy"
	}
	for _, beginning := range append(slices.Clone(known.ARNServices[service]), service) {
		name, isOfService := strings.CutPrefix(letters(resourceType), letters("aws"+beginning))
		_, rest, hasNoun := strings.Cut(name, noun)
		if isOfService && hasNoun {
			return rest, true
		}
	}
	return "", false
}
