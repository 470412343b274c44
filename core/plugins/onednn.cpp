#include "core/model/cpu/onednn_plugin.h"

#include "core/model/cpu/activation.h"

#include <oneapi/dnnl/dnnl.hpp>

#include <algorithm>

namespace ga {
namespace {

using Description = dnnl::memory::desc;
using Type = dnnl::memory::data_type;
using Layout = dnnl::memory::format_tag;

const dnnl::engine& engine()
{
    static const dnnl::engine cpu(dnnl::engine::kind::cpu, 0);
    return cpu;
}

dnnl::memory memoryOf(const Matrix& matrix)
{
    return {{{matrix.rows, matrix.columns}, Type::f32, Layout::ab}, engine(), matrix.data};
}

dnnl::memory converted(dnnl::memory from, const Description& form, dnnl::stream& stream)
{
    if (from.get_desc() == form)
        return from;
    dnnl::memory to(form, engine());
    dnnl::reorder(from, to).execute(stream, from, to);
    stream.wait();
    return to;
}

class PackedLinear : public Linear {
public:
    PackedLinear(const LinearWeights& weights, Precision precision)
        : m_type(precision == Precision::Bf16 ? Type::bf16 : Type::f32)
    {
        const int inputs = weights.inputs();
        const int outputs = weights.outputs();
        if (!weights.bias.empty()) {
            m_bias = dnnl::memory({{1, outputs}, Type::f32, Layout::ab}, engine());
            std::ranges::copy(weights.bias, static_cast<float*>(m_bias.get_data_handle()));
        }

        // oneDNN chooses the layout, for a product of the usual height.
        constexpr int rows = 2048;
        const dnnl::matmul::primitive_desc plan(engine(), {{rows, inputs}, m_type, Layout::ab},
                                                {{inputs, outputs}, m_type, Layout::any},
                                                {{rows, outputs}, Type::f32, Layout::ab});
        dnnl::memory stored({{inputs, outputs}, Type::f32, weights.transposed ? Layout::ab : Layout::ba},
                            engine(), weights.matrix.data);
        m_weights = dnnl::memory(plan.weights_desc(), engine());
        dnnl::stream stream(engine());
        dnnl::reorder(stored, m_weights).execute(stream, stored, m_weights);
        stream.wait();
    }

    void apply(const Matrix& in, const Matrix& out, const Finish& finish) const override
    {
        dnnl::stream stream(engine());
        const dnnl::memory source =
            converted(memoryOf(in), {{in.rows, in.columns}, m_type, Layout::ab}, stream);
        const dnnl::memory target = memoryOf(out);
        std::unordered_map<int, dnnl::memory> arguments = {
            {DNNL_ARG_SRC, source}, {DNNL_ARG_WEIGHTS, m_weights}, {DNNL_ARG_DST, target}};
        if (m_bias)
            arguments.emplace(DNNL_ARG_BIAS, m_bias);

        dnnl::post_ops steps;
        if (finish.factor.data) {
            arguments.emplace(DNNL_ARG_ATTR_MULTIPLE_POST_OP(steps.len()) | DNNL_ARG_SRC_1,
                              memoryOf(finish.factor));
            steps.append_binary(dnnl::algorithm::binary_mul, target.get_desc());
        }
        if (finish.combine == Combine::Add)
            steps.append_sum();
        dnnl::primitive_attr attributes;
        attributes.set_post_ops(steps);

        const dnnl::matmul::primitive_desc plan(engine(), source.get_desc(), m_weights.get_desc(),
                                                m_bias ? m_bias.get_desc() : Description(), target.get_desc(),
                                                attributes);
        dnnl::matmul(plan).execute(stream, arguments);
        stream.wait();
        activate(out, finish.activation);
    }

private:
    Type m_type;
    dnnl::memory m_weights;
    dnnl::memory m_bias;
};

} // namespace

} // namespace ga

ga::Linear* gammaAtlasOneDnnLinear(const ga::LinearWeights& weights, ga::Precision precision)
{
    return new ga::PackedLinear(weights, precision);
}
