//! Reads the items and clauses of a request in Grew's language.

use deprs_document::Result;

use super::request::{Clause, EdgeClause, Filter, Item, Key, Node, Request};
use super::scanner::Scanner;
use super::values;

/// The search recurses once per node.
const MOST_NODES: usize = 100;
const FAR: i64 = i64::MAX;

pub(super) fn read_request(text: &str) -> Result<Request> {
    let mut scanner = Scanner::new(text);
    let (mut patterns, mut optionals, mut filters) = (Vec::new(), Vec::new(), Vec::new());
    // A clause may use a name that a later one declares. So this pass finds the items and checks
    // their syntax, and the next two take their declarations and then their constraints.
    while !scanner.rest().is_empty() || patterns.len() + optionals.len() + filters.len() == 0 {
        let place = scanner;
        match scanner.word("", "").unwrap_or("") {
            "pattern" => patterns.push(scanner),
            "optional" => optionals.push(scanner),
            "with" => filters.push((scanner, true)),
            "without" => filters.push((scanner, false)),
            keyword @ ("global" | "commands" | "rule" | "package" | "strat") => {
                return Err(place.unsupported(&format!("`{keyword}`")));
            }
            _ => {
                return Err(place
                    .expected("`pattern`, `with`, `without` or `optional`, as in pattern { V -[obj]-> O }"));
            }
        }
        Reader { request: &mut Request::default(), item: Item::default(), resolves: false }
            .body(&mut scanner)?;
    }
    let mut request = Request::default();
    request.pattern = read_item(&mut request, &patterns)?;
    for body in optionals {
        let item = read_item(&mut request, &[body])?;
        let is_taken =
            |&node: &usize| request.nodes[..node].iter().any(|old| old.name == request.nodes[node].name);
        if let Some(node) = item.nodes.iter().copied().find(is_taken) {
            return Err(body.fault(format!(
                "the name `{}` is taken by an earlier `optional`",
                request.nodes[node].name
            )));
        }
        request.optionals.push(item);
    }
    for (body, is_wanted) in filters {
        let item = read_item(&mut request, &[body])?;
        request.filters.push(Filter { item, is_wanted });
    }
    Ok(request)
}

/// `X.lemma` or `e.label`, about the pattern of `request` or one of its optional items.
pub(super) fn read_key(request: &Request, text: &str) -> Result<Key> {
    let mut scanner = Scanner::new(text);
    let mut optional = Item::default();
    for item in &request.optionals {
        optional.nodes.extend(&item.nodes);
        optional.named_edges.extend(&item.named_edges);
    }
    let key = Names { request, item: &optional, resolves: true }.key(&mut scanner)?;
    if scanner.rest().is_empty() { Ok(key) } else { Err(scanner.expected("one key, such as X.lemma")) }
}

fn read_item(request: &mut Request, bodies: &[Scanner]) -> Result<Item> {
    let mut reader = Reader { request, item: Item::default(), resolves: false };
    for resolves in [false, true] {
        reader.resolves = resolves;
        reader.item.clauses.clear();
        for mut body in bodies.iter().copied() {
            reader.body(&mut body)?;
        }
    }
    Ok(reader.item)
}

/// The names that an item can use: the pattern's, and its own.
struct Names<'a> {
    request: &'a Request,
    item: &'a Item,
    /// Whether all are declared by now. Until then an unknown name stands for index 0.
    resolves: bool,
}

impl Names<'_> {
    fn find_node(&self, name: &str) -> Option<usize> {
        let mut visible = self.request.pattern.nodes.iter().chain(&self.item.nodes).copied();
        visible.find(|&node| self.request.nodes[node].name == name)
    }

    fn find_edge(&self, name: &str) -> Option<usize> {
        let mut visible = self.request.pattern.named_edges.iter().chain(&self.item.named_edges).copied();
        visible.find(|&edge| self.request.named_edges[edge].0 == name)
    }

    fn node(&self, scanner: &mut Scanner) -> Result<usize> {
        let place = *scanner;
        let name = name(scanner)?;
        match self.find_node(name) {
            Some(node) => Ok(node),
            None if !self.resolves => Ok(0),
            None if self.find_edge(name).is_some() => Err(place.unsupported("the order or length of edges")),
            None => Err(place.fault(format!("no node is called `{name}`; declare it as {name} []"))),
        }
    }

    fn edge(&self, scanner: &mut Scanner) -> Result<usize> {
        let place = *scanner;
        let name = name(scanner)?;
        match self.find_edge(name) {
            None if self.resolves => Err(place.fault(format!("no edge is called `{name}`"))),
            edge => Ok(edge.unwrap_or(0)),
        }
    }

    fn key(&self, scanner: &mut Scanner) -> Result<Key> {
        let place = *scanner;
        let owner = name(scanner)?;
        if let Some(edge) = self.find_edge(owner) {
            scanner.expect(".")?;
            return match scanner.word("", "`label`")? {
                "label" => Ok(Key::Label(edge)),
                other => Err(place.unsupported(&format!("`{other}` of an edge"))),
            };
        }
        if owner == "meta" && self.find_node(owner).is_none() {
            return Err(place.unsupported("`meta`"));
        }
        *scanner = place;
        let node = self.node(scanner)?;
        scanner.expect(".")?;
        Ok(Key::Feature(node, values::feature(scanner)?))
    }

    /// `X.lemma = Y.lemma`, `X.lemma <> "be"` or `X.__id__ < Y.__id__`
    fn value_constraint(&self, scanner: &mut Scanner) -> Result<Clause> {
        let mut ahead = *scanner;
        if name(&mut ahead).is_ok() && ahead.eat(".__id__") {
            let first = self.node(scanner)?;
            *scanner = ahead;
            let is_before = !scanner.eat(">");
            if is_before {
                scanner.expect("<")?;
            }
            let second = self.node(scanner)?;
            scanner.expect(".__id__")?;
            return Ok(if is_before { order(first, second, FAR) } else { order(second, first, FAR) });
        }
        let left = self.key(scanner)?;
        let mut operand = *scanner;
        let is_equal = operand.eat("=");
        if is_equal || operand.eat("<>") {
            let mut ahead = operand;
            if name(&mut ahead).is_ok() && ahead.sees(".") {
                *scanner = operand;
                return Ok(Clause::Comparison { left, right: self.key(scanner)?, is_equal });
            }
        } else if scanner.sees("<") || scanner.sees(">") {
            return Err(scanner.unsupported("comparing features as numbers"));
        }
        let test = values::test(scanner)?.ok_or_else(|| scanner.expected("`=` or `<>`"))?;
        Ok(Clause::Value { key: left, test })
    }

    /// `(X, Y) <= 3`, after `length` or `delta`.
    fn distance(&self, scanner: &mut Scanner, is_absolute: bool) -> Result<Clause> {
        scanner.expect("(")?;
        let from = self.node(scanner)?;
        scanner.expect(",")?;
        let to = self.node(scanner)?;
        scanner.expect(")")?;
        let operator = ["<=", ">=", "<", ">", "="].into_iter().find(|operator| scanner.eat(operator));
        let operator = operator.ok_or_else(|| scanner.expected("`=`, `<`, `<=`, `>` or `>=`"))?;
        let place = *scanner;
        let number = scanner.word("-", "a number")?.parse::<i32>().map_err(|_| place.expected("a number"))?;
        let number = i64::from(number);
        let (least, most) = match operator {
            "<=" => (-FAR, number),
            "<" => (-FAR, number - 1),
            ">=" => (number, FAR),
            ">" => (number + 1, FAR),
            _ => (number, number),
        };
        Ok(Clause::Distance { from, to, is_absolute, least, most })
    }

    /// `X < Y`, `X << Y`, and their mirror images.
    fn order_constraint(&self, scanner: &mut Scanner) -> Result<Clause> {
        let first = self.node(scanner)?;
        if scanner.sees("<>") {
            return Err(
                scanner.unsupported("`<>` between nodes, which are always distinct, or between edges")
            );
        }
        let operator = ["<<", ">>", "<", ">"].into_iter().find(|operator| scanner.eat(operator));
        let operator = operator.ok_or_else(|| scanner.expected("`[`, `->`, `-[`, `.`, `<` or `<<`"))?;
        let second = self.node(scanner)?;
        let most = if operator.len() == 2 { FAR } else { 1 };
        Ok(if operator.starts_with('<') { order(first, second, most) } else { order(second, first, most) })
    }
}

fn order(from: usize, to: usize, most: i64) -> Clause {
    Clause::Distance { from, to, is_absolute: false, least: 1, most }
}

fn name<'a>(scanner: &mut Scanner<'a>) -> Result<&'a str> {
    scanner.word("$", "a node's name")
}

/// Reads clauses into an item, and declares the names that they introduce.
struct Reader<'a> {
    request: &'a mut Request,
    item: Item,
    resolves: bool,
}

impl Reader<'_> {
    fn names(&self) -> Names<'_> {
        Names { request: self.request, item: &self.item, resolves: self.resolves }
    }

    fn body(&mut self, scanner: &mut Scanner) -> Result<()> {
        scanner.expect("{")?;
        while !scanner.eat("}") {
            if scanner.eat(";") {
                continue;
            }
            let clause = self.clause(scanner)?;
            self.item.clauses.push(clause);
            if !(scanner.sees(";") || scanner.sees("}") || scanner.follows_line_break()) {
                return Err(scanner.expected("`;` or `}`"));
            }
        }
        Ok(())
    }

    fn clause(&mut self, scanner: &mut Scanner) -> Result<Clause> {
        if scanner.eat("*") {
            let label = values::arrow(scanner)?;
            return Ok(Clause::Incoming { node: self.declare_node(scanner)?, label });
        }
        if scanner.sees("!") {
            return Err(scanner.unsupported("`!` before a clause (use `without`)"));
        }
        let mut ahead = *scanner;
        let first = ahead.word("$", "a clause or `}`")?;
        if ahead.sees("[") {
            let node = self.declare_node(scanner)?;
            let mut alternatives = vec![values::feature_tests(scanner)?];
            while scanner.eat("|") {
                alternatives.push(values::feature_tests(scanner)?);
            }
            Ok(Clause::Features { node, alternatives })
        } else if ahead.eat("->>") {
            let above = self.declare_node(scanner)?;
            *scanner = ahead;
            Ok(Clause::Dominates { above, below: self.declare_node(scanner)? })
        } else if ahead.sees("-") {
            self.edge(scanner)
        } else if ahead.sees(":") {
            self.named_edge(scanner)
        } else if ahead.sees(".") {
            self.names().value_constraint(scanner)
        } else if ahead.eat("><") {
            let edge = self.names().edge(scanner)?;
            *scanner = ahead;
            Ok(Clause::Crossing(edge, self.names().edge(scanner)?))
        } else if !ahead.sees("(") {
            self.names().order_constraint(scanner)
        } else if matches!(first, "length" | "delta") {
            *scanner = ahead;
            self.names().distance(scanner, first == "length")
        } else {
            Err(scanner.unsupported(&format!("the function `{first}`")))
        }
    }

    fn edge(&mut self, scanner: &mut Scanner) -> Result<Clause> {
        let head = self.declare_node(scanner)?;
        let label = values::arrow(scanner)?;
        if scanner.eat("*") {
            return Ok(Clause::Outgoing { node: head, label });
        }
        Ok(Clause::Edge(EdgeClause { head, dependent: self.declare_node(scanner)?, label }))
    }

    fn named_edge(&mut self, scanner: &mut Scanner) -> Result<Clause> {
        let place = *scanner;
        let name = name(scanner)?;
        scanner.expect(":")?;
        let Clause::Edge(edge) = self.edge(scanner)? else {
            return Err(place.fault("a named edge needs a node at each end"));
        };
        if !self.resolves {
            if self.names().find_edge(name).or(self.names().find_node(name)).is_some() {
                return Err(place.fault(format!("the name `{name}` is taken")));
            }
            self.item.named_edges.push(self.request.named_edges.len());
            self.request.named_edges.push((name.to_owned(), edge));
        }
        Ok(Clause::NamedEdge(self.names().find_edge(name).unwrap_or(0)))
    }

    fn declare_node(&mut self, scanner: &mut Scanner) -> Result<usize> {
        let place = *scanner;
        let name = name(scanner)?;
        if let Some(node) = self.names().find_node(name) {
            return Ok(node);
        }
        if self.names().find_edge(name).is_some() {
            return Err(place.fault(format!("the name `{name}` is taken")));
        }
        let node = self.request.nodes.len();
        if node == MOST_NODES {
            return Err(place.fault(format!("a request may have at most {MOST_NODES} nodes")));
        }
        self.item.nodes.push(node);
        self.request.nodes.push(Node { name: name.to_owned(), is_distinct: !name.ends_with('$') });
        Ok(node)
    }
}
