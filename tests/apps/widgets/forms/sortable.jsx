import { closestCenter, DndContext } from "@dnd-kit/core";
import { arrayMove, SortableContext, useSortable } from "@dnd-kit/sortable";
import { PORTS, show } from "../sample.js";
import { useKept } from "../state.js";

function Stop({ id }) {
  const { setNodeRef, attributes, listeners, transform } = useSortable({ id });
  return (
    <li ref={setNodeRef} style={{ padding: 10, translate: `0 ${transform?.y ?? 0}px` }} {...attributes} {...listeners}>
      {id}
    </li>
  );
}

function Route() {
  const [stops, setStops] = useKept("stops", PORTS.slice(0, 4));
  const move = ({ active, over }) => setStops(arrayMove(stops, stops.indexOf(active.id), stops.indexOf(over.id)));
  return (
    <DndContext collisionDetection={closestCenter} onDragEnd={move}>
      <SortableContext items={stops}>
        <ol style={{ width: 200 }}>
          {stops.map((id) => (
            <Stop key={id} id={id} />
          ))}
        </ol>
      </SortableContext>
    </DndContext>
  );
}

show(<Route />);
