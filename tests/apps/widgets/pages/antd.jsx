import * as A from "antd";
import { useState } from "react";
import { PORTS, show } from "../sample.js";

const ports = PORTS.map((port) => ({ key: port, value: port, title: port, label: port }));
const coasts = [
  { key: "north", value: "north", title: "North Sea", children: ports.slice(0, 2) },
  { key: "south", value: "south", title: "Atlantic", children: ports.slice(2, 4) },
];

function Office() {
  const [isOpen, setOpen] = useState(false);
  return (
    <A.Space orientation="vertical" style={{ width: 900 }}>
      <A.Menu
        mode="horizontal"
        items={[
          { key: 1, label: "Berths" },
          { key: 2, label: "Reports", children: ports.slice(0, 3) },
        ]}
      />
      <A.Steps current={1} items={[{ title: "Boat" }, { title: "Dates" }, { title: "Payment" }]} />
      <A.Space>
        <A.Select id="route" mode="multiple" defaultValue={["Oslo"]} options={ports} style={{ width: 220 }} />
        <A.TreeSelect id="coast" treeDefaultExpandAll treeData={coasts} placeholder="Coast" style={{ width: 180 }} />
        <A.DatePicker.RangePicker id={{ start: "from" }} />
        <A.Segmented options={["Sail", "Motor"]} />
      </A.Space>
      <A.Space align="start">
        <A.Tree checkable defaultExpandAll treeData={coasts} />
        <A.Transfer dataSource={ports.slice(0, 6)} targetKeys={["Faro"]} render={({ title }) => title} />
      </A.Space>
      <A.Tabs
        items={[
          { key: 1, label: "Notes", children: <A.Rate defaultValue={3} /> },
          { key: 2, label: "Photos" },
        ]}
      />
      <A.Collapse defaultActiveKey={1} items={[{ key: 1, label: "Fees", children: <A.Progress percent={40} /> }]} />
      <A.Space>
        <A.Tag closable>Visitor</A.Tag>
        <A.Button onClick={() => setOpen(true)}>Add crew</A.Button>
      </A.Space>
      <A.Drawer title="New crew member" open={isOpen} onClose={() => setOpen(false)}>
        <A.Form layout="vertical">
          <A.Form.Item label="Name" name="name" required extra="As in the passport">
            <A.Input allowClear showCount maxLength={30} />
          </A.Form.Item>
          <A.Checkbox.Group options={["Can steer", "Can cook"]} />
        </A.Form>
      </A.Drawer>
    </A.Space>
  );
}

show(<Office />);
