#include "core/corpus/chat/builtins.h"
#include "core/corpus/chat/operators.h"
#include "core/corpus/chat/printing.h"

#include <algorithm>
#include <array>
#include <span>

namespace ga::jinja {
namespace {

using Kind = Node::Kind;

class Renderer {
public:
    explicit Renderer(const json::object& variables)
    {
        m_scopes[0]["strftime_now"] = flagValue(true); // templates ask whether it is defined
        for (const auto& member : variables)
            m_budget += workPerByte * (m_scopes[0][member.key()] = valueOf(member.value())).weight;
    }

    std::string textOf(const Node& block)
    {
        std::string text;
        run(block, text);
        return text;
    }

private:
    enum class Flow { On, Break, Continue };
    using Scope = std::map<std::string, Value>;

    /// Work is counted in bytes that are gone through.
    static constexpr std::int64_t workPerStep = 100;
    static constexpr std::int64_t workPerItem = 10;
    static constexpr std::int64_t workPerByte = 2000;

    void spend(std::int64_t work)
    {
        m_budget -= work;
        if (m_budget < 0)
            throw TooMuchWork();
    }

    /// For a value that is made, or gone through. Most of what is done with a list does not go into its
    /// items.
    Value counted(Value value, bool whole = false)
    {
        spend(whole || !value.parts ? value.weight : std::ssize(*value.parts) * workPerItem);
        return value;
    }

    Flow run(const Node& node, std::string& out)
    {
        spend(workPerStep);
        switch (node.kind) {
        case Kind::Block:
            for (const Node& part : node.parts) {
                if (const Flow flow = run(part, out); flow != Flow::On)
                    return flow;
            }
            return Flow::On;
        case Kind::If:
            for (auto part = node.parts.begin(); part != node.parts.end(); part += 2) {
                if (isTrue(evaluate(part[0])))
                    return run(part[1], out);
            }
            return Flow::On;
        case Kind::For:
            return loop(node, out);
        case Kind::Set:
            assign(node.parts[0], evaluate(node.parts[1]));
            return Flow::On;
        case Kind::Macro:
            if (m_scopes.size() > 1)
                unsupported("a macro inside a loop or a macro");
            m_macros[node.text] = &node;
            return Flow::On;
        case Kind::Text:
        case Kind::Print:
            spend(std::ssize(node.text));
            checkGrowth(
                out.append(node.kind == Kind::Text ? node.text : printed(counted(evaluate(node.parts[0]))))
                    .size());
            return Flow::On;
        default:
            return node.kind == Kind::Break ? Flow::Break : Flow::Continue;
        }
    }

    void assign(const Node& target, const Value& value)
    {
        if (target.kind == Kind::Name) {
            m_scopes.back()[target.text] = value;
        } else if (target.kind == Kind::List) {
            const std::vector<Value> items =
                target.parts.size() == 1 ? std::vector{value} : itemsOf(counted(value));
            if (items.size() != target.parts.size())
                fail("unpacks the wrong number of values");
            for (std::size_t index = 0; index < items.size(); ++index)
                assign(target.parts[index], items[index]);
        } else {
            const Value space = target.kind == Kind::Attribute ? counted(evaluate(target.parts[0])) : Value();
            if (!space.is(Value::Kind::Namespace) || value.is(Value::Kind::Namespace))
                unsupported("an assignment to other than a name or a member of a namespace");
            if (Value* member = space.find(textValue(target.text)))
                *member = value;
            else
                space.parts->insert(space.parts->end(), {textValue(target.text), value});
        }
    }

    static Value loopState(const std::vector<Value>& items, std::int64_t index)
    {
        const std::int64_t size = std::ssize(items);
        const std::pair<const char*, Value> members[] = {
            {"index0", wholeValue(index)},
            {"index", wholeValue(index + 1)},
            {"first", flagValue(index == 0)},
            {"last", flagValue(index + 1 == size)},
            {"length", wholeValue(size)},
            {"revindex", wholeValue(size - index)},
            {"revindex0", wholeValue(size - index - 1)},
            {"previtem", index > 0 ? items[index - 1] : Value()},
            {"nextitem", index + 1 < size ? items[index + 1] : Value()}};
        std::vector<Value> parts;
        for (const auto& [name, value] : members)
            parts.insert(parts.end(), {textValue(name), value});
        return containerValue(Value::Kind::Dictionary, std::move(parts));
    }

    /// Each turn has a scope of its own.
    Flow loop(const Node& node, std::string& out)
    {
        std::vector<Value> items = itemsOf(counted(evaluate(node.parts[1])));
        m_scopes.emplace_back();
        std::erase_if(items, [&](const Value& item) {
            assign(node.parts[0], item);
            return !isTrue(evaluate(node.parts[2]));
        });
        for (std::int64_t index = 0; index < std::ssize(items); ++index) {
            m_scopes.back() = {{"loop", counted(loopState(items, index))}};
            assign(node.parts[0], items[index]);
            if (run(node.parts[3], out) == Flow::Break)
                break;
        }
        const Flow flow = items.empty() ? run(node.parts[4], out) : Flow::On;
        m_scopes.pop_back();
        return flow;
    }

    Arguments argumentsOf(const Node& call)
    {
        Arguments arguments;
        for (const Node& part : std::span(call.parts).subspan(1)) {
            if (part.kind == Kind::Keyword)
                arguments.named[part.text] = counted(evaluate(part.parts[0]));
            else
                arguments.positional.push_back(counted(evaluate(part)));
        }
        return arguments;
    }

    /// A macro sees its arguments and the top of the template, and not its caller's loops.
    Value callMacro(const Node& macro, const Arguments& arguments)
    {
        constexpr int deepest = 40;
        if (++m_calls > deepest)
            throw TooMuchWork();
        const std::vector<Scope> callers(std::make_move_iterator(m_scopes.begin() + 1),
                                         std::make_move_iterator(m_scopes.end()));
        m_scopes.resize(1);
        m_scopes.emplace_back();
        for (std::size_t index = 0; index + 1 < macro.parts.size(); ++index) {
            const Node& parameter = macro.parts[index];
            const bool given =
                index < arguments.positional.size() || arguments.named.contains(parameter.text);
            const Value value = given || parameter.kind != Kind::Keyword ? arguments.at(index, parameter.text)
                                                                         : evaluate(parameter.parts[0]);
            m_scopes.back()[parameter.text] = value;
        }
        Value text = textValue(textOf(macro.parts.back()));
        m_scopes.pop_back();
        m_scopes.insert(m_scopes.end(), callers.begin(), callers.end());
        --m_calls;
        return text;
    }

    Value call(const Node& node)
    {
        const Node& callee = node.parts[0];
        if (callee.kind == Kind::Attribute) {
            const Value object = counted(evaluate(callee.parts[0]));
            return callMethod(callee.text, object, argumentsOf(node));
        }
        const auto macro = m_macros.find(callee.text);
        return macro == m_macros.end() ? callFunction(callee.text, argumentsOf(node))
                                       : callMacro(*macro->second, argumentsOf(node));
    }

    Value chain(const Node& node)
    {
        Value value = evaluate(node.parts[0]);
        if (node.text == "not")
            return flagValue(!isTrue(value));
        for (const Node& next : std::span(node.parts).subspan(1)) {
            if (next.text != "and" && next.text != "or") {
                const Value right = counted(evaluate(next.parts[0]), next.text != "+");
                value = counted(operate(next.text, counted(value), right));
            } else if (isTrue(value) == (next.text == "and")) {
                value = evaluate(next.parts[0]);
            }
        }
        return value;
    }

    Value attribute(const Node& node)
    {
        const Value object = counted(evaluate(node.parts[0]));
        // Python would give the method, even where the dictionary has such a key.
        constexpr std::array methods{"items", "keys", "values", "get", "copy", "pop", "update"};
        if (object.is(Value::Kind::Dictionary) && std::ranges::count(methods, node.text) > 0)
            unsupported("a method as a value");
        return itemOf(object, textValue(node.text));
    }

    Value evaluate(const Node& node)
    {
        spend(workPerStep);
        const auto part = [&](int index) { return evaluate(node.parts[index]); };
        switch (node.kind) {
        case Kind::Constant:
            return counted(valueOf(node.constant));
        case Kind::Name:
            for (auto scope = m_scopes.rbegin(); scope != m_scopes.rend(); ++scope) {
                if (const auto found = scope->find(node.text); found != scope->end())
                    return found->second;
            }
            return {};
        case Kind::List:
        case Kind::Dictionary: {
            std::vector<Value> parts;
            parts.reserve(node.parts.size());
            for (const Node& each : node.parts)
                parts.push_back(evaluate(each));
            if (node.text == "(")
                return tupleValue(std::move(parts));
            return containerValue(node.kind == Kind::List ? Value::Kind::List : Value::Kind::Dictionary,
                                  std::move(parts));
        }
        case Kind::Attribute:
            return attribute(node);
        case Kind::Item: {
            const Value object = part(0);
            return itemOf(object.is(Value::Kind::List) ? object : counted(object), counted(part(1)));
        }
        case Kind::Slice:
            return sliceOf(counted(part(0)), part(1), part(2), part(3));
        case Kind::Call:
            return counted(call(node));
        case Kind::Filter:
            return counted(
                applyFilter(node.text, counted(part(0), node.text != "length"), argumentsOf(node)));
        case Kind::Test:
            return flagValue(
                passesTest(node.text, counted(part(0), node.parts.size() > 1), argumentsOf(node)));
        case Kind::Operator:
            return chain(node);
        case Kind::Choice:
            return part(isTrue(part(1)) ? 0 : 2);
        case Kind::Block: {
            m_scopes.emplace_back();
            std::string text = textOf(node);
            m_scopes.pop_back();
            return textValue(std::move(text));
        }
        default:
            return {};
        }
    }

    std::vector<Scope> m_scopes{1};
    std::map<std::string, const Node*> m_macros;
    std::int64_t m_budget = 10'000'000;
    int m_calls = 0;
};

} // namespace

std::string render(const Node& root, const json::object& variables)
{
    return Renderer(variables).textOf(root);
}

} // namespace ga::jinja
