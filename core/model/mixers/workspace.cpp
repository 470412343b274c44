#include "core/model/mixers/mixer.h"

namespace ga {

Matrix Workspace::scratch(Slot slot, int rows, int columns)
{
    Buffer& buffer = m_scratch[slot];
    if (buffer.matrix.size() < std::int64_t{rows} * columns) {
        buffer = {};
        buffer = m_engine.backend.allocate(rows, columns);
    }
    return {buffer.matrix.data, rows, columns};
}

const Matrix& Workspace::rotaryTable(int index, const Rotary& rotary, int length)
{
    auto& [madeFrom, table] = m_tables[index];
    if (madeFrom != &rotary || table.matrix.rows != length)
        table = uploaded(m_engine.backend, ga::rotaryTable(rotary, length), length);
    madeFrom = &rotary;
    return table.matrix;
}

} // namespace ga
