import { DropdownMenu, Select, Slider } from "radix-ui";
import { PORTS, show } from "../sample.js";
import { state, useKept } from "../state.js";

const panel = { background: "white", border: "1px solid", maxHeight: 200 };

function Trip() {
  const [rig, setRig] = useKept("rig", "Sloop");
  return (
    <form style={{ display: "grid", gap: 24, width: 320 }}>
      <Select.Root name="port" onValueChange={(port) => (state.port = port)}>
        <Select.Trigger aria-label="Port">
          <Select.Value placeholder="Choose" />
        </Select.Trigger>
        <Select.Portal>
          <Select.Content position="popper" style={panel}>
            <Select.Viewport>
              {PORTS.map((port) => (
                <Select.Item key={port} value={port}>
                  <Select.ItemText>{port}</Select.ItemText>
                </Select.Item>
              ))}
            </Select.Viewport>
          </Select.Content>
        </Select.Portal>
      </Select.Root>
      <DropdownMenu.Root>
        <DropdownMenu.Trigger>Rig</DropdownMenu.Trigger>
        <DropdownMenu.Content style={panel}>
          <DropdownMenu.RadioGroup value={rig} onValueChange={setRig}>
            <DropdownMenu.RadioItem value="Sloop">Sloop</DropdownMenu.RadioItem>
            <DropdownMenu.RadioItem value="Ketch">Ketch</DropdownMenu.RadioItem>
          </DropdownMenu.RadioGroup>
        </DropdownMenu.Content>
      </DropdownMenu.Root>
      <Slider.Root
        max={1000}
        step={5}
        onValueCommit={([fuel]) => (state.fuel = fuel)}
        style={{ position: "relative", display: "flex", height: 20, background: "#ddd" }}
      >
        <Slider.Thumb aria-label="Fuel" style={{ display: "block", width: 20, height: 20, background: "navy" }} />
      </Slider.Root>
    </form>
  );
}

show(<Trip />);
