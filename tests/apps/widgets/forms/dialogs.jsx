import { Dialog, DialogActions, DialogContent, Button as MuiButton, TextField } from "@mui/material";
import { Button, Form, Input, Modal, Popconfirm } from "antd";
import { useState } from "react";
import { show } from "../sample.js";

window.state = { pressed: [] };

function Dialogs() {
  const [open, setOpen] = useState("");
  const pressing = (name) => () => {
    window.state.pressed.push(name);
    setOpen("");
  };
  return (
    <>
      {["Ann", "Bob"].map((name) => (
        <p key={name}>
          {name}{" "}
          <Popconfirm title="Sure?" okText="Delete" cancelText="Keep" onConfirm={pressing(name)}>
            <Button danger>Delete</Button>
          </Popconfirm>
        </p>
      ))}
      <Button onClick={() => setOpen("antd")}>Rename</Button>
      <Button onClick={() => setOpen("mui")}>Move</Button>
      <Modal open={open === "antd"} title="Name" onOk={pressing("renamed")}>
        <Form>
          <Form.Item label="Title" name="title">
            <Input />
          </Form.Item>
          <Input.Search enterButton="Send code" onSearch={pressing("code")} />
        </Form>
      </Modal>
      <Dialog open={open === "mui"}>
        <DialogContent>
          <TextField label="Port" />
        </DialogContent>
        <DialogActions>
          <MuiButton>Cancel</MuiButton>
          <MuiButton onClick={pressing("moved")}>Apply</MuiButton>
        </DialogActions>
      </Dialog>
    </>
  );
}

show(<Dialogs />);
