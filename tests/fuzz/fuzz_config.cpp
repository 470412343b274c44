#include "core/model/families/families.h"
#include "core/source/model_source.h"
#include "tests/fuzz/harness.h"

#include <cmath>

void ga::fuzz::parse(std::string_view input)
{
    const ModelFacts facts =
        describeModel(ModelSource({write("config.json", input)}, {}, Need::Config).config()).facts;
    require(facts.layers > 0 && facts.headSize > 0 && facts.parameters > 0, "a model has a size");
    require(facts.kvHeads > 0 && facts.heads % facts.kvHeads == 0, "heads share keys evenly");
    require(std::ssize(facts.layerFacts) == facts.layers, "each layer has its facts");
    require(!facts.theta || (std::isfinite(*facts.theta) && *facts.theta > 0), "θ is a positive number");
}
