"""Checks the table of calls, given as JSON in the variable TABLE, against botocore's models.

It prints each fault, and then how many calls it has checked.
"""

import json
import re

import botocore.session
from botocore.endpoint_provider import EndpointProvider
from botocore.exceptions import DataNotFoundError

session = botocore.session.get_session()
loader = session.get_component("data_loader")
REGIONS = {
    "aws": ["us-east-1", "eu-west-1", "ap-southeast-2"],
    "aws fips": ["us-east-1", "us-west-2"],
    "aws-us-gov": ["us-gov-east-1", "us-gov-west-1"],
    "aws-us-gov fips": ["us-gov-east-1", "us-gov-west-1"],
    "aws-cn": ["cn-north-1", "cn-northwest-1"],
}


def expect(subject, ours, theirs):
    if ours != theirs:
        print(f"{subject}: the table has {ours!r}, and botocore {theirs!r}")


def check_api(name, api, hosts, operation):
    model = session.get_service_model(name)
    facts = model.metadata
    protocol, _, version = api["Protocol"].partition(" ")
    expect(f"{name} protocol", protocol in facts.get("protocols", [facts["protocol"]]), True)
    expect(f"{name} ID", api["ID"], facts["serviceId"])
    expect(f"{name} signing name", api["SigningName"] or api["Prefix"], model.signing_name)
    if protocol == "json":
        expect(f"{name} target", (api["Target"], version), (facts["targetPrefix"], facts["jsonVersion"]))
    if protocol in ("query", "ec2"):
        expect(f"{name} version", api["Version"], facts["apiVersion"])
    rules = EndpointProvider(loader.load_service_model(name, "endpoint-rule-set-1"), loader.load_data("partitions"))
    fixed = {p.name: p.value for p in model.operation_model(operation).static_context_parameters}
    for realm, regions in REGIONS.items():
        for region in regions:
            found = rules.resolve_endpoint(Region=region, UseFIPS="fips" in realm, UseDualStack=False, **fixed)
            signed_for = (found.properties.get("authSchemes") or [{}])[0].get("signingRegion", region)
            host = hosts[realm]
            host_name = (host["NameIn"] or {}).get(region, host["Name"].replace("{region}", region))
            ours = ("https://" + host_name, host["Region"] or region)
            expect(f"{name} in {realm}", ours, (found.url.rstrip("/"), signed_for))


def wire_name(name, shape):
    return shape.serialization.get("name", name)


def follow(shape, path, is_xml):
    """Gives the shape at a path of the table's, or None. In XML, a list's items are a step of their own."""
    for step in path.split("."):
        if shape is None or step.startswith("@"):
            continue
        if shape.type_name == "list":
            fits = step == wire_name("member", shape.member) if is_xml else step == "0"
            shape = shape.member if fits else None
        elif shape.type_name == "structure":
            shape = next((m for n, m in shape.members.items() if wire_name(n, m) == step), None)
        else:
            shape = None
    return shape


def inputs_of(operation, protocol):
    members = operation.input_shape.members if operation.input_shape else {}
    if protocol != "ec2":
        return {wire_name(n, m): (n, m) for n, m in members.items()}
    capital = lambda text: text[0].upper() + text[1:]
    return {m.serialization.get("queryName", capital(wire_name(n, m))): (n, m) for n, m in members.items()}


def check_request(subject, route, operation, protocol):
    call = route["Call"]
    blank = lambda path: re.sub(r"\{[^}]*\}", "{}", path)
    expect(subject, (call["Method"] or "POST", blank(call["Path"] or "/")), (operation.http["method"], blank(operation.http["requestUri"])))
    inputs = inputs_of(operation, protocol)
    sent = {name.split(".")[0]: value for name, value in route["Arguments"].items()}
    if call["Paging"]["Argument"]:
        sent[call["Paging"]["Argument"]] = ""
    for name, value in sent.items():
        if name not in inputs:
            print(f"{subject}: it takes no {name}")
            continue
        shape = inputs[name][1]
        in_query = call["Method"] == "GET" or (call["Paging"]["InQuery"] and name == call["Paging"]["Argument"])
        expect(f"{subject}: {name} is in the query", in_query, shape.serialization.get("location") == "querystring")
        if value and getattr(shape, "enum", None):
            expect(f"{subject}: {name} may be {value}", True, value in shape.enum)
    for name, (member, shape) in inputs.items():
        is_given = name in sent or shape.serialization.get("location") == "uri"
        if member in operation.input_shape.required_members and not is_given:
            print(f"{subject}: it needs {name}")
    tokens = [name for name in inputs if re.search(r"(?i)(next.?token|marker|^position|^ExclusiveStart.*)$", name)]
    if tokens and call["Paging"]["Argument"] not in tokens:
        print(f"{subject}: it has pages, by {tokens}")


def check_answer(subject, route, operation, protocol):
    is_xml = protocol in ("query", "ec2", "rest-xml")
    page = operation.output_shape
    if "payload" in page.serialization:
        page = page.members[page.serialization["payload"]]
    if protocol == "query":
        expect(subject, operation.name + "Result", page.serialization.get("resultWrapper"))
    paging = route["Call"]["Paging"]
    for path in filter(None, (paging["Token"], paging["More"])):
        expect(f"{subject}: the answer has {path}", True, follow(page, path, is_xml) is not None)
    try:
        paginator = session.get_paginator_model(route["Call"]["API"]).get_paginator(operation.name)
        expect(f"{subject} token", paging["Token"].lower(), paginator["output_token"].split(".")[-1].lower())
    except (ValueError, DataNotFoundError):
        pass  # Not every operation with pages has a paginator.
    item = follow(page, route["Items"] if is_xml else route["Items"] + ".0", is_xml)
    if item is None:
        print(f"{subject}: the answer has no list at {route['Items']}")
        return
    for path in re.findall(r"\{item\.?([^}]*)\}", " ".join(route["IDs"])):
        found = follow(item, path or "@this", is_xml)
        expect(f"{subject}: an item's {path} is", "string", found and found.type_name)
    for path in route["Only"]:
        expect(f"{subject}: an item has {path}", True, follow(item, path, is_xml) is not None)


table = json.loads(TABLE)
routes = [(name, route) for name, routes in table["Calls"].items() for route in routes]
operations = {route["Call"]["API"]: route["Call"]["Operation"] for _, route in routes}
for name, api in table["APIs"].items():
    check_api(name, api, table["Hosts"][name], operations[name])
for name, route in routes:
    call = route["Call"]
    operation = session.get_service_model(call["API"]).operation_model(call["Operation"])
    protocol = table["APIs"][call["API"]]["Protocol"].split()[0]
    check_request(f"{name} {operation.name}", route, operation, protocol)
    check_answer(f"{name} {operation.name}", route, operation, protocol)
print(f"checked {len(routes)} calls")
