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

// markStackOwned asks only for the provider configurations whose stacks may own an object that is left to offer.
func (w *walk) markStackOwned(listing *Listing) {
	read := map[string]stackResources{}
	regions := map[string]bool{}
	for i := range listing.Objects {
		o := &listing.Objects[i]
		if w.direct[o.Provider] == nil || o.CloudOwned != "" || !strings.HasPrefix(o.Type, "aws_") {
			continue
		}
		if _, isManaged := w.Managed.Find(*o); isManaged {
			continue
		}
		refs := []string{o.Provider}
		isGlobal := known.IsGlobal(o.Type, fieldsOf(o.Values).text("arn"))
		if isGlobal {
			refs = append(refs, w.othersInAccount(o.Provider)...)
		}
		var searched []string
		for _, ref := range refs {
			if _, isRead := read[ref]; !isRead {
				resources, err := w.readStacks(ref)
				if err != nil {
					listing.NoStacks = append(listing.NoStacks, NoCalls{ref, err.Error()})
				}
				read[ref] = resources
			}
			if read[ref].hold(*o) {
				o.CloudOwned = known.OfStack
			} else if o.CloudOwned == "" && read[ref].holdParent(*o, w.parents(kind{o.Provider, o.Type})) {
				o.CloudOwned = known.OfStackObject
			}
			hasFailed := slices.ContainsFunc(listing.NoStacks, func(refusal NoCalls) bool { return refusal.Provider == ref })
			if !hasFailed {
				searched = append(searched, w.direct[ref].aws.Region)
			}
		}
		if isGlobal && o.CloudOwned == "" {
			for _, region := range searched {
				regions[region] = true
			}
		}
	}
	listing.StackRegions = attr.Keys(regions)
}

// othersInAccount names the other provider configurations that are known to lead to ref's account.
func (w *walk) othersInAccount(ref string) (refs []string) {
	account := w.accountOf(ref)
	if account == "" {
		return nil
	}
	for _, other := range attr.Keys(w.direct) {
		isAWS := w.direct[other].typesByLetters()[letters("aws_cloudformation_stack")] != ""
		if other != ref && isAWS && w.accountOf(other) == account {
			refs = append(refs, other)
		}
	}
	return refs
}

// accountOf is "" where the account cannot be told.
func (w *walk) accountOf(ref string) string {
	err := w.openClient(ref)
	if err != nil {
		return ""
	}
	return w.direct[ref].aws.Account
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

// holdParent reports whether o is a child of one of the resources, as a rule is of its security group. A stack lists
// no child that its template declares inside the parent. Parents are as walk.parents gives them.
func (r stackResources) holdParent(o Object, parents map[string]string) bool {
	values := fieldsOf(o.Values)
	for attribute := range values {
		name := values.text(attribute)
		stem, _ := splitArgument(attribute)
		// What lies in a network is no part of it.
		if name == "" || stem == "vpc" {
			continue
		}
		// Any other attribute only refers to an object, as an instance does to its subnet.
		namesParent := strings.Contains(o.Type, "_"+stem+"_") || parents[attribute] != ""
		for _, stackType := range r[name] {
			isOfStem := strings.HasSuffix(strings.ToLower(stackType), letters(stem))
			if namesParent && (isOfStem || uniqueID().MatchString(name)) {
				return true
			}
			if isOfStem && isAmongTypes(stackType, parents) {
				return true
			}
		}
	}
	return false
}

func isAmongTypes(stackType string, resourceTypes map[string]string) bool {
	for _, resourceType := range resourceTypes {
		rest, isAlike := afterStackType(resourceType, stackType)
		if isAlike && rest == "" {
			return true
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
