"""Run by Blender: Cycles at 16 samples on a bare scene at 336x336. Prints frames a second."""

import time

import bpy

FRAMES = 4


def build_scene() -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.render.engine, scene.render.use_persistent_data = "CYCLES", True
    scene.render.resolution_x = scene.render.resolution_y = 336
    scene.cycles.samples, scene.cycles.use_denoising = 16, False

    bpy.ops.mesh.primitive_plane_add(size=4)
    material = bpy.data.materials.new("retina")
    material.use_nodes = True
    nodes = material.node_tree.nodes
    texture = nodes.new("ShaderNodeTexImage")
    texture.image = bpy.data.images.new("retina", 1024, 1024)
    texture.image.generated_type = "COLOR_GRID"
    material.node_tree.links.new(texture.outputs["Color"], nodes["Principled BSDF"].inputs["Base Color"])
    bpy.context.object.data.materials.append(material)

    bpy.ops.object.light_add(type="POINT", location=(-1, 0.5, 2))
    bpy.context.object.data.energy = 150
    bpy.ops.object.camera_add(location=(0, 0, 3))
    scene.camera = bpy.context.object
    # The tool comes last, and stays the active object.
    bpy.ops.mesh.primitive_cylinder_add(radius=0.04, depth=1.8, location=(0.75, 0, 0.55), rotation=(0, 1, 0))


def frames_a_second() -> float:
    build_scene()
    tool = bpy.context.object
    bpy.ops.render.render()
    start = time.perf_counter()
    for frame in range(FRAMES):
        tool.location.y = 0.05 * frame
        bpy.ops.render.render()
    return FRAMES / (time.perf_counter() - start)


print(f"\nframes/s {frames_a_second()}")
